package dev.stowaway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.host.Subprocess;
import dev.stowaway.programs.source.Expectation;
import dev.stowaway.simulator.monitor.Monitor;
import dev.stowaway.simulator.run.RunSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Programs that need a linker, a library or a language that the corpus cannot ask for. */
@org.junit.jupiter.api.parallel.Execution(ExecutionMode.CONCURRENT)
class OtherToolchainsTest {
  private static final Path SOURCES = Path.of("src/test/resources/toolchains").toAbsolutePath();
  private static final String PLUGIN_OUTPUT =
      "host\nhost\nthe plug-in's exception is destroyed\nthe plug-in's handler\n";

  @TempDir Path folder;

  @Test
  void aBoostFiberHasItsOwnExceptionsAndAQuietBase() {
    build("g++ -O1 @boost_fiber.cpp -lboost_context -o main");

    assertGives(new Expectation("new fiber: 0\nmain: 1\nfiber: 2\n", 0));
  }

  @Test
  void anEmergencyBlockGoesBackToItsPool() {
    build("clang++-19 -O2 -stdlib=libc++ -static -Wl,--gc-sections @emergency_pool.cpp -o main");

    assertGives(new Expectation("start\n20\n", 0));
  }

  @Test
  void anEmptyFdeDoesNotHideTheNextFunction() {
    build("clang++-19 -O2 -fuse-ld=lld -static @empty_function.cpp -o main");

    assertGives(new Expectation("caught\n", 0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-O0", "-O2"})
  void aShadowCallStackIsUnwoundToo(String level) {
    build(
        "clang++-19 --target=aarch64-linux-gnu -static -ffixed-x18 -fsanitize=shadow-call-stack %s @shadow_call_stack.cpp -o main"
            .formatted(level));

    assertGives(new Expectation("cleanup\ntail\nnone\ncleanup\ncleanup\ncaught\n", 42));
  }

  @Test
  void theTerminateHandlerOfASplitStackSeesItsException() {
    build("g++ -O2 -fsplit-stack -fuse-ld=gold @split_stack.cpp -o main");

    assertGives(new Expectation("throwing\ncurrent: 1\n", 7));
  }

  @ParameterizedTest
  @ValueSource(strings = {"g++", "clang++-19 -stdlib=libc++"})
  void aPluginKeepsItsOwnCopyOfARuntime(String compiler) {
    build(
        compiler
            + " -static-libstdc++ -shared -fPIC -Wl,--exclude-libs,ALL @plugin.cpp -o libplugin.so");
    build("g++ -O2 @plugin_host.cpp -o main");

    assertGives(new Expectation(PLUGIN_OUTPUT, 3));
  }

  @Test
  void aSecondNamespaceKeepsItsOwnRuntime() {
    build("g++ -shared -fPIC @plugin.cpp -o libplugin.so");
    build("g++ -O2 @plugin_host.cpp -o main");

    assertGives(new Expectation(PLUGIN_OUTPUT, 3), "namespace");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Copt-level=0", "-Copt-level=2 -Cstrip=symbols"})
  void rustAndCxxUnwindThroughEachOther(String options) {
    build("g++ -O2 -fPIC -c @mixed.cpp -o mixed.o");
    // Debian's compiler is older than the C-unwind ABI's release, so that needs switching on.
    build(
        "env RUSTC_BOOTSTRAP=1 rustc %s @mixed.rs -Clink-arg=mixed.o -Clink-arg=-lstdc++ -Clink-arg=-lc -o main"
            .formatted(options));

    assertGives(
        new Expectation(
            """
            Rust drop, panicking true
            C++ cleanup, uncaught 0
            Rust caught true
            Rust drop, panicking false
            C++ cleanup, uncaught 1
            C++ caught 7
            """,
            0));
  }

  /** Runs a command in the folder. A word that begins with @ names a source. */
  private void build(String command) {
    List<String> words =
        Stream.of(command.split(" ", -1))
            .map(
                word -> word.startsWith("@") ? SOURCES.resolve(word.substring(1)).toString() : word)
            .toList();
    ProcessBuilder process = new ProcessBuilder(words).directory(folder.toFile());
    Execution result = Subprocess.run(words.get(0), process, "", Duration.ofMinutes(5));
    assertThat(result.status()).as(result.stderr()).isZero();
  }

  private void assertGives(Expectation expected, String... arguments) {
    Monitor monitor = new Monitor();
    RunSpec spec =
        RunSpec.of(folder.resolve("main"))
            .withArguments(List.of(arguments))
            .withTimeout(Duration.ofMinutes(3));

    Captured run = Captured.run(spec, "", monitor);

    assertThat(run.seen()).as("%s", run).isEqualTo(expected);
    assertThat(run.warnings()).isEmpty();
    assertThat(monitor.violations()).isEmpty();
    assertThat(run.statistics().threadLocalAccesses()).isZero();
    assertThat(run.statistics().liveRecordsAtExit())
        .isLessThanOrEqualTo(expected.status() == 7 ? 1 : 0);
  }
}
