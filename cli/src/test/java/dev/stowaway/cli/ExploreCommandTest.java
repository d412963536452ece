package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExploreCommandTest {
  private static final String PROGRAM = "corpus:threads_throw_and_rethrow";

  @TempDir Path folder;

  @Test
  void aFailureComesWithAPageAndATokenThatCanBeTracedAndVerified() {
    Path page = folder.resolve("failure.html");
    Path trace = folder.resolve("failure.jsonl");

    Invocation found = Invocation.of("explore", "--scheme", "pthread-key", "-o", page, PROGRAM);
    assertThat(found.status()).as(found.err()).isEqualTo(1);
    assertThat(found.out()).contains("failed with 1 preemption", "** preempted in __cxa_throw");
    assertThat(page).isNotEmptyFile();

    Invocation again =
        Invocation.of(
            "run",
            "--scheme",
            "pthread-key",
            "--schedule",
            token(found),
            "--trace",
            trace,
            PROGRAM);
    assertThat(again.status()).isEqualTo(123);
    assertThat(again.err()).contains("no-leaked-key").doesNotContain("warning");
    Invocation verified = Invocation.of("replay", "--verify", trace);
    assertThat(verified.status()).as(verified.out() + verified.err()).isZero();
  }

  @Test
  void aSignalInMidCallCanBeTracedAndVerified() {
    Path trace = folder.resolve("signal.jsonl");

    Invocation run =
        Invocation.of("run", "--schedule", "v1s-1.12s1", "--trace", trace, "lesson:stash");

    assertThat(run.err()).isEmpty();
    assertThat(run.status()).isZero();
    assertThat(trace).content().contains("\"event\":\"signal\"");
    assertThat(Invocation.of("replay", "--verify", trace).status()).isZero();
  }

  @Test
  void outputOtherThanTheExpectedFilesIsAFailure() throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("order.cpp"),
            """
            #include <pthread.h>
            #include <unistd.h>
            int main() {
              pthread_t other;
              pthread_create(&other, nullptr, [](void*) -> void* { write(1, "b\\n", 2); return nullptr; }, nullptr);
              write(1, "a\\n", 2);
              pthread_join(other, nullptr);
            }
            """);
    Files.writeString(folder.resolve("order.expected"), "a\nb\nexit=0\n");

    Invocation found = Invocation.of("explore", source);

    assertThat(found.status()).as(found.err()).isEqualTo(1);
    assertThat(found.out()).contains("printed \"b\" where the expected file has \"a\"");
    assertThat(Invocation.of("run", "--schedule", token(found), source).out()).isEqualTo("b\na\n");
  }

  @Test
  void onlyACompleteSearchHolds() {
    Invocation complete = Invocation.of("explore", "--bound", 0, PROGRAM);
    Invocation cut = Invocation.of("explore", "--max-schedules", 20, PROGRAM);

    assertThat(complete.status()).isZero();
    assertThat(complete.out()).contains("held for all 3 schedules within bound 0");
    assertThat(cut.status()).isEqualTo(3);
    assertThat(cut.out())
        .contains("budget ran out", "complete up to bound 0")
        .doesNotContain("held");
  }

  /** The program never ends and is never preempted, so only the watchdog can stop it. */
  @ParameterizedTest
  @ValueSource(strings = {"--max-time", "--timeout"})
  void aFirstScheduleThatRunsOutOfTimeNamesTheOption(String option) throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("spin.cpp"),
            """
            #include <stowaway.h>
            int main() {
              stowaway::NonPreemptibleMask mask;
              for (volatile int spins = 0;; spins = 1) {}
            }
            """);

    Invocation cut = Invocation.of("explore", option, "0.5", source);

    assertThat(cut.status()).as(cut.err()).isEqualTo(3);
    assertThat(cut.out()).contains("budget ran out", "raise " + option);
  }

  @Test
  void aTokenThatDoesNotFitIsPointedOut() {
    assertThat(Invocation.of("run", "--schedule", "v1-7.3t2", "lesson:stash").err())
        .contains("only 0 of the schedule's 1 choices");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "v2", "v1z", "v1-", "v1-2.3", "v1-2.3z1", "v1-2.99999999999t1"})
  void refusesWhatIsNoToken(String token) {
    Invocation.of("run", "--schedule", token, "lesson:stash").assertSaysOnly(125, "not a token");
  }

  @Test
  void refusesBadOptions() {
    Invocation.of("explore", "--bound=-1", PROGRAM).assertSaysOnly(2, "a bound cannot be -1");
  }

  private static String token(Invocation explore) {
    return explore
        .out()
        .lines()
        .filter(line -> line.startsWith("token: "))
        .findFirst()
        .orElseThrow()
        .substring("token: ".length());
  }
}
