package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.programs.toolchain.Target;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Signals, closed pipes and redirected streams, which need a process of their own. */
@Timeout(120)
class InterruptionTest {
  private final Path program = Unruly.on(Target.ARM64);
  private final List<Process> started = new ArrayList<>();

  @TempDir Path folder;
  @TempDir Path temporary;
  @TempDir Path cache;

  @AfterEach
  void killWhatIsLeft() {
    started.forEach(Process::destroyForcibly);
  }

  @ParameterizedTest
  @ValueSource(strings = {"spin", "read"})
  void ctrlCLeavesATraceThatVerifiesAsFarAsItGoes(String mode) throws Exception {
    Path trace = folder.resolve("t.jsonl.gz");
    Invocation.of("run", "--trace", trace, "lesson:stash");
    Process run = start("run", "--trace", trace, program, mode);
    assertThat(run.inputReader().readLine()).isEqualTo("ready");
    interrupt(run);

    assertThat(folder.toFile().list()).containsOnly("t.jsonl.gz");
    assertThat(Invocation.of("replay", "--verify", trace).out()).contains("cut short", "verifies");
  }

  @Test
  void aSecondRunCannotRecordToATraceInUseAndAKillLosesNeitherTrace() throws Exception {
    Path trace = folder.resolve("t.jsonl");
    Invocation.of("run", "--trace", trace, "lesson:stash");
    String old = Files.readString(trace);
    Files.setPosixFilePermissions(trace, PosixFilePermissions.fromString("rw-------"));
    Process run = start("run", "--trace", trace, program, "read");
    assertThat(run.inputReader().readLine()).isEqualTo("ready");

    assertThat(Files.getPosixFilePermissions(trace))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    Invocation.of("run", "--trace", trace, "lesson:stash")
        .assertSaysOnly(125, "another run is recording");
    run.destroyForcibly().waitFor();

    assertThat(Invocation.of("replay", trace).out()).contains("unruly");
    assertThat(folder.resolve(".stowaway-" + run.pid() + "-t.jsonl")).hasContent(old);
    assertThat(Invocation.of("run", "--trace", trace, "lesson:stash").status()).isZero();
  }

  @Test
  void aRedirectedStandardStreamIsAddedToAndNeverReplaced() throws Exception {
    Path log = Files.writeString(folder.resolve("log"), "earlier\n");
    Redirect append = Redirect.appendTo(log.toFile());

    assertThat(
            command("run", "--stats-json", "/dev/stdout", "--trace", "/dev/stdout", "lesson:stash")
                .redirectOutput(append)
                .start()
                .waitFor())
        .isZero();
    assertThat(Files.readString(log))
        .startsWith("earlier\n")
        .containsSubsequence("stowaway-trace", "threadLocalAccesses");

    File empty = Files.createFile(folder.resolve("empty")).toFile();
    ProcessBuilder recording = command("run", "--trace", empty, "lesson:stash");
    assertThat(recording.redirectInput(empty).start().errorReader().lines())
        .anyMatch(line -> line.contains("is an input"));
    assertThat(
            recording
                .redirectInput(Redirect.PIPE)
                .redirectOutput(empty)
                .start()
                .errorReader()
                .lines())
        .anyMatch(line -> line.contains("two outputs"));
    assertThat(empty).isEmpty();
  }

  @Test
  void ctrlCEndsACompilerAndLeavesNothingOfItsWork() throws Exception {
    // It takes a minute or more to compile, and no time to preprocess.
    Path source =
        Files.writeString(
            folder.resolve("slow.cpp"),
            """
            constexpr int work(int n) { for (int i = 0; i < 200000; i++) n ^= i; return n; }
            template <int N> int all = work(N) + all<N - 1>;
            template <> int all<0> = 0;
            int main() { return all<800>; }
            """);
    Process run = start("run", source);
    List<ProcessHandle> children = List.of();
    // The driver, the compiler proper and the assembler.
    while (children.size() < 3 && run.isAlive()) {
      Thread.sleep(20);
      children = run.descendants().toList();
    }
    interrupt(run);

    for (ProcessHandle child : children) {
      // One that is dead and not yet reaped has no command.
      assertThat(child.isAlive() && child.info().command().isPresent()).as("%s", child).isFalse();
    }
    assertThat(cache.resolve("programs").toFile().listFiles())
        .allSatisfy(entry -> assertThat(entry.list()).containsOnly("stowaway.h"));
  }

  @Test
  void aClosedPipeEndsAnEndlessWriterQuietly() throws Exception {
    Process run = start("run", program, "print");
    run.getInputStream().close();
    assertEndsQuietly(run, 141);
  }

  private Process start(Object... arguments) throws IOException {
    Process process = command(arguments).start();
    started.add(process);
    return process;
  }

  private ProcessBuilder command(Object... arguments) {
    Stream<Object> java =
        Stream.of(
            "env",
            "--default-signal=INT", // A shell has a job in the background ignore it.
            "STOWAWAY_CACHE=" + cache,
            Path.of(System.getProperty("java.home"), "bin", "java"),
            "-XX:TieredStopAtLevel=1",
            "-Djava.io.tmpdir=" + temporary,
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName());
    return new ProcessBuilder(
        Stream.concat(java, Stream.of(arguments)).map(String::valueOf).toList());
  }

  private void interrupt(Process process) throws IOException, InterruptedException {
    new ProcessBuilder("sh", "-c", "kill -INT " + process.pid()).start().waitFor();
    assertEndsQuietly(process, 130);
  }

  private void assertEndsQuietly(Process process, int status) throws InterruptedException {
    assertThat(process.waitFor()).isEqualTo(status);
    assertThat(process.errorReader().lines().filter(line -> !line.startsWith("Picked up")))
        .isEmpty();
    assertThat(temporary).isEmptyDirectory();
  }
}
