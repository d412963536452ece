package dev.stowaway.cli;

import static dev.stowaway.cli.ManualPage.ROOT;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.cli.output.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When the launcher builds a checkout. Small scripts stand in for Maven and Java. */
class LauncherTest {
  /** Like Maven, it trusts a jar that is there and newer than the source. */
  private static final String MAVEN =
      """
      #!/bin/sh
      echo built >>"$LOG"
      jar=cli/target/stowaway.jar
      [ -f $jar ] && [ $jar -nt cli/src/main/source ] && exit
      mkdir -p cli/target
      echo half-written >$jar
      eval "${MIDWAY:-}"
      cp cli/src/main/source $jar
      """;

  /** It prints the jar and then the arguments, and cannot make a class archive. */
  private static final String JAVA =
      """
      #!/bin/sh
      case $1 in -Xshare:dump) echo dumped >>"$LOG"; exit 1 ;; esac
      until [ "$1" = -jar ]; do shift; done
      cat "$2"
      shift 2
      printf '[%s]' "$@"
      """;

  @TempDir Path folder;
  private Path log;
  private Shell shell;

  @BeforeEach
  void checkOut() throws IOException {
    Path checkout = Files.createDirectories(folder.resolve("a checkout/scripts")).getParent();
    for (String name : List.of("stowaway", "scripts/build-if-stale.sh")) {
      Files.copy(ROOT.resolve(name), checkout.resolve(name), COPY_ATTRIBUTES);
    }
    Files.createDirectories(checkout.resolve("cli/src/main"));
    Files.createDirectories(checkout.resolve("native-runtime"));
    for (String name : List.of("pom.xml", "cli/pom.xml", "cli/src/main/source")) {
      Files.writeString(checkout.resolve(name), "first");
    }
    Path bin = Files.createDirectory(folder.resolve("bin"));
    Files.writeString(bin.resolve("mvn"), MAVEN).toFile().setExecutable(true);
    Files.writeString(bin.resolve("java"), JAVA).toFile().setExecutable(true);
    log = folder.resolve("log");
    shell =
        new Shell(
            checkout,
            Map.of(
                "PATH", bin + ":" + System.getenv("PATH"), "JAVA_HOME", "", "LOG", log.toString()));
  }

  @Test
  void itBuildsOnFirstUseAndAfterAChange() throws Exception {
    assertThat(shell.output("./stowaway run 'a b' ''")).isEqualTo("first[run][a b][]");
    assertThat(shell.run("ln -s \"$PWD/stowaway\" ../link; cd /; \"$OLDPWD/../link\" demo"))
        .isEqualTo(new Invocation(0, "first[demo]", ""));
    assertThat(log).hasContent("built\ndumped");

    assertThat(shell.output("printf second >cli/src/main/source; ./stowaway demo"))
        .isEqualTo("second[demo]");
  }

  @Test
  void twoAtOnceBuildOnce() throws Exception {
    String out =
        shell.output(
            "export MIDWAY='sleep 0.3'; ./stowaway a >../a & ./stowaway b; wait $!; cat ../a");

    assertThat(out).isEqualTo("first[b]first[a]");
    assertThat(log).content().containsOnlyOnce("built");
  }

  @Test
  void aBuildThatWasCutOffLeavesNothingToTrust() throws Exception {
    // Like Ctrl-C, the signal goes to the whole process group, which setsid has made.
    Invocation cutOff =
        shell.run("MIDWAY='kill -INT 0' setsid -w env --default-signal=INT ./stowaway demo");
    assertThat(cutOff.status()).isNotZero();
    assertThat(cutOff.err()).doesNotContain("failed");
    assertThat(shell.folder().resolve("cli/target/stowaway.jar")).hasContent("half-written");

    assertThat(shell.output("./stowaway demo")).isEqualTo("first[demo]");
  }

  @Test
  void aFailedBuildShowsMavensWordsOnStandardError() throws Exception {
    Invocation failed = shell.run("MIDWAY='echo no such symbol; exit 1' ./stowaway demo");

    assertThat(failed.status()).isEqualTo(Status.COULD_NOT_RUN);
    assertThat(failed.err()).contains("no such symbol", "the build failed");
    assertThat(failed.out()).isEmpty();
  }

  @Test
  void aMissingJavaOrJarIsNamed() throws Exception {
    shell.run("JAVA_HOME=/no/jdk ./stowaway demo").assertSaysOnly(125, "/no/jdk", "JDK 17");
    shell.run("cp stowaway ../bin; stowaway demo").assertSaysOnly(125, "symbolic link");
  }
}
