package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stowaway.cli.commands.StowawayCommand;
import dev.stowaway.cli.output.Console;
import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.LinkageKind;
import dev.stowaway.programs.toolchain.Target;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RunCommandTest {
  /** Does what its first argument says. */
  private static final TestProgram OBEDIENT =
      TestProgram.of(
          "obedient",
          """
          #include <cstdio>
          #include <mutex>
          #include <string_view>
          #include <thread>
          __attribute__((noinline)) void scribble(volatile int* where) { *where = 1; }
          std::mutex mutex;
          __attribute__((noinline)) void queue_up() { mutex.lock(); std::puts("locked"); }
          int main(int count, char** words) {
            std::string_view order = words[1];
            if (order == "crash") scribble(reinterpret_cast<int*>(0x120L + count));
            if (order == "spin") for (volatile int i = 0;; i = 0) {}
            if (order == "deadlock") { mutex.lock(); std::thread(queue_up).join(); }
            for (int i = 1; i < count; i++) std::printf("[%s]", words[i]);
            for (int c; (c = std::getchar()) != EOF;) std::putchar(c);
            try { throw count; } catch (int thrown) { return thrown; }
          }
          """);

  @TempDir Path folder;

  private static Path obedient(Target target) {
    return new CompilerDriver().compile(OBEDIENT, Build.standard(target));
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64"})
  void argumentsInputOutputAndStatusAreTheGuests(Target target) {
    Invocation run = Invocation.withInput("é\n", "run", obedient(target), "--stats", "@a b");

    assertThat(run).isEqualTo(new Invocation(3, "[--stats][@a b]é\n", ""));
  }

  @Test
  void statisticsGoToStandardErrorAndToJson() throws IOException {
    Path file = folder.resolve("counts.json");

    Invocation run = Invocation.of("run", "--stats", "--stats-json", file, "lesson:stash");

    assertThat(run.out()).isEqualTo("lock released\ncaught error 42\nback in main\n");
    assertThat(run.err()).containsPattern("stashes +2\n +restores +2\n");
    JsonNode counts = new ObjectMapper().readTree(file.toFile());
    assertThat(
            Arrays.stream(
                    "throws stashes restores threadLocalAccesses liveRecordsAtExit".split(" "))
                .map(name -> counts.required(name).intValue()))
        .containsExactly(1, 2, 2, 0, 0);
    assertThat(counts.required("framesWalked").intValue()).isPositive();
  }

  @Test
  void aFileForStatisticsIsCheckedBeforeTheRun() throws IOException {
    Invocation.of("run", "--stats-json", folder.resolve("absent/counts.json"), "lesson:stash")
        .assertSaysOnly(125, "counts.json");

    Path program = Files.copy(obedient(Target.ARM64), folder.resolve("program"));
    Invocation.of("run", "--stats-json", program, program, "echo")
        .assertSaysOnly(125, "is a program");
    assertThat(program).hasSameBinaryContentAs(obedient(Target.ARM64));
  }

  @Test
  void anUnexpectedFailureGetsOneLine() {
    runWithFailingOutput(
            () -> {
              throw new IllegalStateException("broken");
            })
        .assertSaysOnly(125, "a bug in Stowaway", "broken", "stowaway.debug");
    runWithFailingOutput(
            () -> {
              throw new StackOverflowError();
            })
        .assertSaysOnly(125, "a bug in Stowaway", "StackOverflowError");
    runWithFailingOutput(
            () -> {
              throw new OutOfMemoryError();
            })
        .assertSaysOnly(125, "out of memory", "-Xmx");
  }

  private static Invocation runWithFailingOutput(Runnable failure) {
    var out =
        new OutputStream() {
          @Override
          public void write(int unused) {
            failure.run();
          }
        };
    var err = new ByteArrayOutputStream();
    Console console = Console.of(InputStream.nullInputStream(), out, err, false);
    int status = StowawayCommand.execute(console, "run", "lesson:stash");
    return new Invocation(status, "", err.toString(StandardCharsets.UTF_8));
  }

  @Test
  void aSourceFileIsCompiledFirst() throws IOException {
    Path file = Files.createDirectory(folder.resolve("my files")).resolve("a b.CPP");
    Files.writeString(
        file,
        "\uFEFF// flags: -O1\r\n\r\nint main() { try { throw 7; } catch (int n) { return n; } }");

    assertThat(Invocation.of("run", file)).isEqualTo(new Invocation(7, "", ""));
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64"})
  void aCrashIsReportedWithSignalAddressAndFunction(Target target) {
    Invocation.of("run", obedient(target), "crash")
        .assertSaysOnly(139, "SIGSEGV", "0x122", "scribble(int volatile*)");
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64"})
  void aDeadlockIsReportedWithEachThreadsBacktrace(Target target) {
    Invocation run = Invocation.of("run", obedient(target), "deadlock");

    assertThat(run.status()).isEqualTo(124);
    assertThat(run.err())
        .containsSubsequence("deadlock", "thread 1", "join", "main", "thread 2", "queue_up()");
  }

  @Test
  void aTimeoutStopsASpinningGuest() {
    Invocation.of("run", "--timeout", "0.2", obedient(Target.ARM64), "spin")
        .assertSaysOnly(124, "timeout");
  }

  @Test
  void aFileThatIsNoProgramIsRefusedAndNoOutputFileTouched() throws IOException {
    byte[] good = Files.readAllBytes(obedient(Target.ARM64));
    byte[] riscV = good.clone();
    riscV[18] = (byte) 243;
    Path kept = Files.writeString(folder.resolve("kept.json"), "{\"threadLocalAccesses\": 7}");

    refused(kept, "plain text".getBytes(), "not an ELF");
    refused(kept, Arrays.copyOf(good, good.length / 2), "cut short");
    refused(kept, riscV, "RISC-V");
    Invocation.of("run", folder.resolve("absent")).assertSaysOnly(125, "absent");
    assertThat(kept).hasContent("{\"threadLocalAccesses\": 7}");
  }

  private void refused(Path output, byte[] content, String cause) throws IOException {
    Path file = Files.write(folder.resolve("input"), content);
    Invocation.of("run", "--stats-json", output, file).assertSaysOnly(125, cause);
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64"})
  void aStrippedProgramRunsIfItIsDynamic(Target target) throws Exception {
    TestProgram program = Corpus.named("nested_exceptions");
    String expected = program.expectation().orElseThrow().stdout();
    Build build = Build.standard(target);

    Path fixed = stripped(program, build);
    Invocation.of("run", fixed).assertSaysOnly(125, "stripped", "--scheme stock");
    assertThat(Invocation.of("run", "--scheme", "stock", fixed).out()).isEqualTo(expected);

    assertThat(Invocation.of("run", stripped(program, build.withLinkage(LinkageKind.DYNAMIC))))
        .isEqualTo(new Invocation(0, expected, ""));
  }

  private Path stripped(TestProgram program, Build build) throws Exception {
    Path file = folder.resolve(build.linkage().toString());
    String original = new CompilerDriver().compile(program, build).toString();
    Process strip =
        new ProcessBuilder(build.target().triple() + "-strip", "-o", file.toString(), original)
            .start();
    assertThat(strip.waitFor()).isZero();
    return file;
  }

  @Test
  void badUsageGetsOneLine() {
    Invocation.of("run").assertSaysOnly(125, "PROGRAM", "stowaway run --help");
    Invocation.of("run", "--scheme", "heap", "lesson:stash").assertSaysOnly(125, "heap", "tls");
    Invocation.of("run", "--set", "scan=on", "lesson:stash").assertSaysOnly(125, "scan-stack");
    Invocation.of("run", "--isa", "mips", "lesson:stash").assertSaysOnly(125, "arm64, x86-64");
    Invocation.of("run", "lesson:none").assertSaysOnly(125, "first-throw");
    Invocation.of("run", "corpus:catch_by_valeu").assertSaysOnly(125, "try catch_by_value,");
    Invocation.of("run", "corpus:fibres").assertSaysOnly(125, "try fiber");
    Invocation.of("docter").assertSaysOnly(2, "doctor");
  }

  @Test
  void versionHelpAndDoctorAnswer() {
    assertThat(Invocation.of("--version").out()).matches("stowaway \\d+\\.\\d+\\.\\d+\n");
    assertThat(Invocation.of("run", "--help").out()).contains("--stats-json", "ra-slot", "lesson:");
    assertThat(Invocation.of("doctor").out()).contains("arm64", "x86-64").doesNotContain("missing");
  }
}
