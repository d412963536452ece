package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.cli.output.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InterruptOptionsTest {
  private static final String EXAMPLES = "../examples/interrupts/";

  @Test
  void aTraceRemembersTheSettingsAndVerifies(@TempDir Path folder) throws IOException {
    Path trace = folder.resolve("cleanup.jsonl");

    Invocation run =
        Invocation.of(
            "run",
            "--breaker=free-running",
            "--raise-in-cleanup",
            "--trace",
            trace,
            EXAMPLES + "in_cleanup.cpp");

    assertThat(run.status()).isEqualTo(134);
    assertThat(Files.readAllLines(trace).get(0)).contains("free-running", "raise-in-cleanup");
    assertThat(Invocation.of("replay", "--verify", trace).status()).isZero();
  }

  @Test
  void exploreListsThePollPointsThatLeak() {
    Invocation search = Invocation.of("explore", "--interrupts", EXAMPLES + "unmasked.cpp");

    assertThat(search.status()).isEqualTo(Status.FOUND);
    assertThat(search.out()).contains("fails at 3 of 6 poll points", "** interrupt", "token: v1i-");
  }

  @Test
  void anUnknownModeNamesTheKnownOnes() {
    Invocation.of("run", "--breaker", "gil", "lesson:mask")
        .assertSaysOnly(Status.COULD_NOT_RUN, "'gil'", "one-runner or free-running");
  }

  @Test
  void thePrintedHeaderCanBeIncluded(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve("copy.h"), Invocation.of("header").out());
    Path source = folder.resolve("own.cpp");
    Files.writeString(
        source, "#include \"copy.h\"\nint main() { return stowaway::this_thread(); }");

    assertThat(Invocation.of("run", source).status()).isEqualTo(1);
  }
}
