package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Native runtimes with one fault each, on programs whose output cannot show it. */
@Execution(ExecutionMode.CONCURRENT)
class PlantedFaultsTest {
  private static final Path FOLDER = Path.of("src/test/resources/planted");
  private static final Path ONE_THREAD = FOLDER.resolve("one_thread.cpp");
  private static final Path TWO_THREADS = FOLDER.resolve("two_threads.cpp");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          lost_count         | right-exception: this stack has 1 exception in flight, but the scheme counted 0
          wrong_rethrow      | but throw; found exception 1 (int
          early_destruction  | is destroyed while a handler or cleanup still uses it
          double_destruction | is destroyed a second time
          """)
  void theMonitorCatchesAFaultOnEveryIsa(String runtime, String violation) {
    for (String isa : new String[] {"arm64", "x86-64", "arm", "cortex-m"}) {
      Invocation run =
          Invocation.of("run", "--monitor", "--scheme", source(runtime), "--isa", isa, ONE_THREAD);

      assertThat(run.status()).as(isa).isEqualTo(123);
      assertThat(run.err()).as(isa).contains(violation);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"arm64", "x86-64", "arm", "cortex-m"})
  void theLibraryItselfPasses(String isa) {
    assertThat(Invocation.of("run", "--monitor", "--scheme=stock", "--isa", isa, ONE_THREAD))
        .isEqualTo(new Invocation(0, "", ""));
  }

  @ParameterizedTest
  @CsvSource({"shared_block, x86-64", "lazy_key, arm64"})
  void exploreFindsARaceThatItsTokenRepeats(String runtime, String isa) {
    Path scheme = source(runtime);
    assertThat(Invocation.of("run", "--monitor", "--scheme", scheme, "--isa", isa, TWO_THREADS))
        .isEqualTo(new Invocation(0, "", ""));

    Invocation explore =
        Invocation.of("explore", "--max-time=600", "--scheme", scheme, "--isa", isa, TWO_THREADS);

    assertThat(explore.status()).isEqualTo(1);
    String token = explore.out().replaceFirst("(?s).*\ntoken: (\\S+).*", "$1");
    Invocation again =
        Invocation.of("run", "--schedule", token, "--scheme", scheme, "--isa", isa, TWO_THREADS);
    assertThat(again.status()).isEqualTo(123);
    assertThat(again.err()).containsPattern("right-exception|destroyed-once");
  }

  private static Path source(String runtime) {
    return FOLDER.resolve(runtime + ".cpp");
  }
}
