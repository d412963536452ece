package dev.stowaway.cli;

import static dev.stowaway.cli.ManualPage.ROOT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.cli.ManualPage.Block;
import dev.stowaway.cli.ManualPage.Command;
import dev.stowaway.cli.commands.StowawayCommand;
import dev.stowaway.cli.output.Console;
import dev.stowaway.simulator.run.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.MissingParameterException;

/**
 * Follows each page of the manual as a reader would, in an empty folder.
 *
 * <ul>
 *   <li>A block after "Save this as `FILE`:" is saved, and a {@code diff} block changes that file.
 *   <li>A block after a link and a colon must be a part of the linked file.
 *   <li>A {@code stowaway} command in a block is run, and must give the status and output shown.
 *   <li>One in a sentence, one with PLACEHOLDERS and a check of the whole corpus are only parsed.
 *   <li>Scripts and Maven commands are too slow, so what they name must exist.
 * </ul>
 *
 * <p>{@link ArchiveIT} follows the page on installing, which needs the archive and a real shell,
 * and {@link GdbTest} the one on gdb.
 */
class ManualTest {
  private static final String SAVE = "Save this as `(\\S+)`:$";
  private static final Pattern FILE_NAME =
      Pattern.compile("[\\w-]+\\.(cpp|elf|html|jsonl?|java|toml)");
  private static final Pattern PLACEHOLDER = Pattern.compile("\\[.*]|[A-Z]+");

  /** The reader's own program, where a page supposes one. */
  private static final String MAIN =
      """
      #include <cstdio>
      int main() {
        try { throw 1; } catch (int) { std::puts("caught"); }
      }
      """;

  @TempDir Path folder;

  static List<ManualPage> pages() throws IOException {
    return ManualPage.all();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void itsCommandsDoWhatItSays(ManualPage page) throws Exception {
    Path saved = folder;
    for (Block block : page.blocks()) {
      Optional<String> name = block.inLead(SAVE);
      if (name.isPresent()) {
        saved = Files.writeString(folder.resolve(name.get()), block.text());
      } else if (block.language().equals("diff")) {
        patch(saved, block.text().lines().toList());
      }
      for (Command command : block.commands()) {
        follow(command);
      }
    }
    for (Command span : page.spans()) {
      inspect(span);
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void itsLinksAndListingsAreTrue(ManualPage page) throws IOException {
    for (String link : page.links()) {
      String[] parts = link.split("#", -1);
      Path target = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
      assertThat(target).as("%s links to it", page).exists();
      if (parts.length > 1) {
        assertThat(new ManualPage(target).anchors()).as("%s: %s", page, link).contains(parts[1]);
      }
    }
    for (Block block : page.blocks()) {
      Optional<String> source = block.inLead("]\\((\\.\\./\\S+)\\):$");
      if (source.isPresent()) {
        assertThat(Files.readString(page.file().resolveSibling(source.get())))
            .containsIgnoringWhitespaces(block.text());
      }
    }
  }

  /** A page in which nothing was recognised would pass the tests above. */
  @Test
  void theTutorialIsReadAsFilesAndCommandsWithOutput() {
    List<Block> blocks = ManualPage.named("proposals.md").blocks();

    assertThat(blocks).filteredOn(block -> block.inLead(SAVE).isPresent()).hasSize(2);
    assertThat(blocks.stream().flatMap(block -> block.commands().stream()))
        .hasSize(3)
        .allMatch(command -> isRunnable(command) && !command.shown().isEmpty());
  }

  @Test
  void theReadmeListsEveryPage() throws IOException {
    List<ManualPage> pages = pages();

    assertThat(pages.get(0).links())
        .containsAll(pages.stream().skip(1).map(ManualPage::toString).toList());
  }

  @Test
  void theExamplesInHelpParse() {
    List<Command> examples =
        StowawayCommand.parser(Console.system()).getSubcommands().values().stream()
            .flatMap(each -> Stream.of(each.getCommandSpec().usageMessage().footer()))
            .filter(line -> line.startsWith("  stowaway "))
            .map(Command::of)
            .toList();

    assertThat(examples).isNotEmpty().allSatisfy(ManualTest::parse);
  }

  private static void patch(Path file, List<String> diff) throws IOException {
    String old = diff.get(0).substring(1);
    assertThat(file).content().contains(old);
    Files.writeString(file, Files.readString(file).replace(old, diff.get(1).substring(1)));
  }

  private void follow(Command command) throws Exception {
    List<String> words = command.words();
    if (words.get(0).equals("g++")) {
      supply("main.cpp");
      new Shell(folder, Map.of()).output(command.line());
    } else if (command.isStowaway() && isRunnable(command)) {
      run(command);
    } else {
      inspect(command);
    }
  }

  private static boolean isRunnable(Command command) {
    return command.words().stream().noneMatch(PLACEHOLDER.asMatchPredicate().or("--gdb"::equals))
        && !(parse(command).getCommandName().equals("check")
            && parse(command).getParseResult().matchedPositionals().isEmpty());
  }

  private void run(Command command) throws IOException {
    // The command runs in this JVM, which cannot change its folder.
    List<Object> arguments = new ArrayList<>();
    List<String> words = command.words();
    for (int i = 1; i < words.size(); i++) {
      String word = words.get(i);
      supply(word);
      boolean isFile =
          FILE_NAME.matcher(word).matches()
              || words.get(i - 1).equals("-o")
              || Files.exists(folder.resolve(word));
      Object inCheckout = word.startsWith("examples/") ? ROOT.resolve(word) : word;
      arguments.add(isFile ? folder.resolve(word) : inCheckout);
    }

    Invocation result = Invocation.of(arguments.toArray());

    assertThat(result.status())
        .as("%s%nshould give 0, or the \"status N\" in its comment: %s", command.line(), result)
        .isEqualTo(command.status());
    if (!command.shown().isEmpty()) {
      String shown =
          command.shown().stream()
              .map(line -> line.equals("...") ? "(?s:.*)" : Pattern.quote(line) + " *\n")
              .collect(Collectors.joining());
      assertThat(result.out().replace(folder + "/", "")).as(command.line()).matches(shown);
    }
  }

  /** Makes a file that the pages take a reader to have. */
  private void supply(String name) throws IOException {
    Path file = folder.resolve(name);
    if (Files.exists(file)) {
      return;
    }
    switch (name) {
      case "main.cpp" -> Files.writeString(file, MAIN);
      case "firmware.elf" -> {
        supply("main.cpp");
        String source = folder.resolve("main.cpp").toString();
        Files.copy(
            Program.locate(source, Optional.of(Isa.CORTEX_M), Optional.empty()).binary(), file);
      }
      case "first.jsonl", "second.jsonl", "other.jsonl" ->
          Invocation.of("run", "--trace", file, "lesson:fibers");
      default -> {}
    }
  }

  private static void inspect(Command command) throws IOException {
    List<String> words = command.words();
    if (command.isStowaway() && words.size() > 1) {
      assertThatCode(() -> parse(command)).as(command.line()).doesNotThrowAnyException();
    } else if (words.get(0).matches("scripts/[\\w-]+")) {
      assertThat(ROOT.resolve(words.get(0))).isExecutable();
    } else if (words.get(0).equals("mvn")) {
      for (int i = 1; i < words.size(); i++) {
        if (List.of("-pl", "-f").contains(words.get(i - 1))) {
          assertThat(ROOT.resolve(words.get(i)).resolve("pom.xml")).exists();
        } else if (words.get(i).startsWith("-Dtest=")) {
          requireTest(words.get(i).replaceAll("-Dtest=|['\"]|#.*", ""));
        }
      }
    }
  }

  private static void requireTest(String name) throws IOException {
    try (Stream<Path> files =
        Files.find(ROOT, 12, (file, unused) -> file.endsWith(name + ".java"))) {
      assertThat(files).as("the test %s", name).isNotEmpty();
    }
  }

  /** The parsed subcommand. A sentence may name a command without its arguments. */
  private static CommandLine parse(Command command) {
    String[] arguments =
        command.words().stream()
            .skip(1)
            .filter(word -> !word.startsWith("["))
            .map(word -> word.equals("N") || word.equals("SECONDS") ? "1" : word)
            .toArray(String[]::new);
    CommandLine parser = StowawayCommand.parser(Console.system(), arguments);
    try {
      List<CommandLine> commands = parser.parseArgs(arguments).asCommandLineList();
      return commands.get(commands.size() - 1);
    } catch (MissingParameterException e) {
      // picocli looks for unknown options only after this.
      assertThat(e.getCommandLine().getUnmatchedArguments()).as(command.line()).isEmpty();
      return e.getCommandLine();
    }
  }
}
