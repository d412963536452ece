package dev.stowaway.cli;

import static dev.stowaway.cli.ManualPage.ROOT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.cli.ManualPage.Command;
import dev.stowaway.cli.commands.StowawayCommand;
import dev.stowaway.cli.output.Console;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** Installs the archive as docs/install.md says, for a user with spaces in the home's path. */
class ArchiveIT {
  private static final String LISTING = "find ~/.local/opt -printf '%p %s %T@\\n'";

  @TempDir static Path folder;
  private static Shell shell;
  private static Path installed;
  private static String unpacked;

  @BeforeAll
  static void install() throws Exception {
    Path home = Files.createDirectory(folder.resolve("a user's home"));
    Files.createSymbolicLink(home.resolve("cli"), ROOT.resolve("cli"));
    shell =
        new Shell(
            home,
            Map.of(
                "HOME",
                home.toString(),
                "XDG_CACHE_HOME",
                "",
                "STOWAWAY_CACHE",
                "",
                "PATH",
                home + "/.local/bin:" + System.getenv("PATH")));
    String steps =
        ManualPage.named("install.md").blocks().stream()
            .flatMap(block -> block.commands().stream())
            .filter(command -> !command.words().get(0).equals("mvn") && !command.isStowaway())
            .map(Command::line)
            .collect(Collectors.joining("\n"));
    shell.output(steps + "\nrm ~/cli");
    installed = home.resolve(".local/bin/stowaway").toRealPath().getParent().getParent();
    unpacked = shell.output(LISTING);
  }

  @Test
  void itRunsWithNoCheckoutAndWritesNothingBesideItself() throws Exception {
    assertThat(shell.output("stowaway demo")).contains("stash");
    assertThat(shell.output("stowaway run --trace t.jsonl lesson:stash"))
        .isEqualTo(Invocation.of("run", "lesson:stash").out());
    Path scheme =
        installed.resolve(
            "share/doc/stowaway/examples/java-api/src/main/java/example/InTheSlot.java");
    assertThat(
            shell.output(
                "stowaway check --isa arm64 --scheme \"%s\" lesson:fibers".formatted(scheme)))
        .containsPattern("fibers +arm64 +pass");
    assertThat(shell.output("stowaway explain t.jsonl -o page.html; cat page.html"))
        .contains("try_update");

    assertThat(shell.folder().resolve(".cache/stowaway/programs")).isNotEmptyDirectory();
    assertThat(shell.output(LISTING)).isEqualTo(unpacked);
  }

  @Test
  void itStartsFromAnArchiveOfItsClasses() throws Exception {
    // With -Xshare:on, Java stops if the archive does not fit.
    assertThat(shell.output("STOWAWAY_JAVA_OPTS='-Xshare:on -Xlog:cds' stowaway --version"))
        .containsPattern("Opened archive .*/\\.cache/stowaway/classes/");
  }

  @Test
  void theManPageHasEveryCommandAndOption() throws Exception {
    Invocation man = shell.run("MANWIDTH=200 man --warnings stowaway");

    assertThat(man.err()).isEmpty();
    for (CommandLine command : StowawayCommand.parser(Console.system()).getSubcommands().values()) {
      assertThat(man.out())
          .contains("   stowaway " + command.getCommandName())
          .contains(command.getCommandSpec().optionsMap().keySet());
    }
    assertThat(man.out()).doesNotContain("${", "%n");
  }

  @Test
  void bashCompletesCommandsOptionsAndValues() throws Exception {
    assertThat(complete("expl")).containsExactlyInAnyOrder("explain", "explore");
    assertThat(complete("run --stats-")).containsExactly("--stats-json");
    assertThat(complete("run --isa x")).containsExactly("x86-64");
    assertThat(complete("check --scheme ra")).containsExactly("ra-slot", "ra-slot-literal");
    assertThat(installed.resolve("share/bash-completion/completions/stowaway"))
        .content()
        .as("the shell's own completion of file names stays on")
        .doesNotContain("+o default");
  }

  @Test
  void everyBundledLibraryHasItsNotice() throws IOException {
    ManualPage notices = new ManualPage(installed.resolve("share/doc/stowaway/notices/README.md"));
    List<String> named =
        notices.spans().stream().map(each -> each.line().replace('.', '/') + "/").toList();

    try (ZipFile jar = new ZipFile(installed.resolve("lib/stowaway/stowaway.jar").toFile())) {
      assertThat(jar.stream().map(ZipEntry::getName))
          .filteredOn(name -> name.endsWith(".class") && !name.startsWith("dev/stowaway/"))
          .isNotEmpty()
          .filteredOn(name -> named.stream().noneMatch(name::contains))
          .isEmpty();
      for (String licence : notices.links()) {
        assertThat(notices.file().resolveSibling(licence)).isNotEmptyFile();
        assertThat(jar.getEntry("META-INF/notices/" + licence)).isNotNull();
      }
    }
  }

  private static List<String> complete(String typed) throws Exception {
    String script =
        """
        set +e
        source ~/.local/share/bash-completion/completions/stowaway
        COMP_LINE='stowaway %s' COMP_WORDS=($COMP_LINE) COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        $(complete -p stowaway | grep -o '_complete\\w*')
        printf '%%s\\n' "${COMPREPLY[@]}"
        """;
    return shell.output(script.formatted(typed)).lines().toList();
  }
}
