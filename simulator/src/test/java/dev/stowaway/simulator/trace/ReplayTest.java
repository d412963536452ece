package dev.stowaway.simulator.trace;

import static dev.stowaway.traces.diff.ComparisonResult.Verdict.DIFFERENT;
import static dev.stowaway.traces.diff.ComparisonResult.Verdict.SAME;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.traces.diff.ComparisonResult;
import dev.stowaway.traces.diff.Diff;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.traces.format.TraceWriter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class ReplayTest {
  @TempDir Path folder;

  /** Every third program, and all in the full matrix. */
  static List<TestProgram> aCorpusProgramRecordsAndVerifies() {
    List<TestProgram> all = Corpus.programs();
    int stride = "full".equals(System.getProperty("stowaway.matrix")) ? 1 : 3;
    return IntStream.range(0, all.size()).filter(i -> i % stride == 0).mapToObj(all::get).toList();
  }

  @Test
  void aTraceThatLacksTheSwitchesOfItsFibersVerifies() throws IOException {
    Path trace = Traces.record(folder.resolve("t"), "lesson:fibers", Isa.ARM64, 0);
    Path without = folder.resolve("without");
    try (TraceReader reader = TraceReader.open(trace);
        TraceWriter writer =
            TraceWriter.create("without", Files.newOutputStream(without), reader.header())) {
      long count = 0;
      for (Step step = reader.nextStep(); step != null; step = reader.nextStep()) {
        if (!(step.event() instanceof MachineEvent.FiberSwitch)) {
          writer.write(new Step(++count, step.thread(), step.event()));
        }
      }
      writer.finish(reader.outcome().orElseThrow());
      assertThat(count).isLessThan(reader.lastEvent());
    }
    assertVerdict(Replay.of(without).verify(), SAME);
  }

  /** The programs are spread over the ISAs. */
  @ParameterizedTest
  @MethodSource
  void aCorpusProgramRecordsAndVerifies(TestProgram program) {
    List<Build> builds =
        Arrays.stream(Target.values())
            .flatMap(each -> program.defaultBuild(each).stream())
            .toList();
    Build build = builds.get(Math.floorMod(program.name().hashCode(), builds.size()));

    Path trace = Traces.record(folder.resolve("t.gz"), program.name(), build, SchemeChoice.DEFAULT);

    assertVerdict(Replay.of(trace).verify(), SAME);
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = EnumSource.Mode.EXCLUDE)
  void oneSeedGivesTheSameBytesWithThreads(Isa isa) throws IOException {
    String program = "corpus:threads_rethrow_in_handlers";
    Path first = Traces.record(folder.resolve("a.gz"), program, isa, 7);
    Path second = Traces.record(folder.resolve("b.gz"), program, isa, 7);
    Path reseeded = Traces.record(folder.resolve("c.gz"), program, isa, 8);

    // Equal gzip files hold equal text, so this speaks for plain traces too.
    assertThat(first).hasSameBinaryContentAs(second);
    try (InputStream text = new GZIPInputStream(Files.newInputStream(first))) {
      assertThat(text).asString(US_ASCII).contains("\"reason\":\"preempted\"");
    }
    assertThat(Traces.entries(reseeded)).isNotEqualTo(Traces.entries(first));
  }

  @Test
  void noEventCanBeChangedOrRemovedUnnoticed() throws IOException {
    Path trace = Traces.record(folder.resolve("t"), "lesson:stash", Isa.ARM64, 0);
    List<String> lines = Files.readAllLines(trace);
    assertThat(lines).filteredOn(line -> line.startsWith("{\"n\"")).hasSizeGreaterThan(20);
    for (int i = 0; i < lines.size(); i++) {
      if (lines.get(i).startsWith("{\"n\"")) {
        List<String> edited = new ArrayList<>(lines);
        edited.set(i, lines.get(i).replaceFirst("\"0x|\"bytes\":\"", "$0f"));
        assertVerdict(Replay.of(Files.write(trace, edited)).verify(), DIFFERENT);
        edited.remove(i);
        assertVerdict(Replay.of(Files.write(trace, edited)).verify(), DIFFERENT);
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      value = {
        "two_exceptions_one_frame arm64,gcc,O2,static",
        "make_exception_ptr x86-64,gcc,O2,static",
        "make_exception_ptr x86-64,clang-libc++,O2,static",
        "terminate_no_handler x86-64,clang-libc++,O2,static",
        "terminate_from_noexcept arm64,gcc,O2,static",
        "unexpected_handler arm64,gcc,O2,static",
        "specification_bad_exception x86-64,gcc,O2,static",
        "foreign_exception x86-64,gcc,O2,static",
        "pthread_exit_in_catch arm64,gcc,O2,static",
        "two_exceptions_one_frame arm,gcc,O2,dynamic",
        "make_exception_ptr arm,gcc,O2,static",
        "nested_handlers cortex-m,gcc,O2,static",
        "shared_library_throws x86-64,gcc,O2,dynamic"
      })
  void theRealRuntimeIsSeenToDoWhatOursDoes(String program, String build) {
    Path stock =
        Traces.record(folder.resolve("t"), program, Build.parse(build), SchemeChoice.STOCK);

    assertThat(Traces.entries(stock))
        .anyMatch(entry -> entry instanceof Step step && step.kind().equals("begin-catch"));
    assertVerdict(Replay.of(stock).verify(), SAME);
    assertVerdict(Replay.of(stock).under(scheme(SchemeChoice.DEFAULT)), SAME);
  }

  @Test
  void theRealRuntimeIsSeenToMixUpFibers() {
    Path trace = Traces.record(folder.resolve("t"), "corpus:fiber_switch_in_catch", Isa.ARM64, 0);

    ComparisonResult result = Replay.of(trace).under(scheme(SchemeChoice.STOCK));

    assertVerdict(result, DIFFERENT);
    assertThat(result.lines()).filteredOn(line -> line.contains(": rethrows ")).hasSize(2);
  }

  @Test
  void theRealRuntimeFollowsTheRecordedSwitches() {
    Path trace =
        Traces.record(folder.resolve("t"), "corpus:threads_rethrow_in_handlers", Isa.X86_64, 3);

    ComparisonResult result = Replay.of(trace).under(scheme(SchemeChoice.STOCK));

    assertVerdict(result, SAME);
    assertThat(result.lines())
        .last()
        .asString()
        .matches("B followed (\\d\\d) of A's \\1 thread .*");
  }

  @ParameterizedTest
  @CsvSource({"cleanup_order", "nested_exceptions", "terminate_from_noexcept"})
  void buildsForTwoIsasAndLevelsMeanTheSame(String name) {
    Build optimised = Corpus.named(name).defaultBuild(Target.ARM64).orElseThrow();
    Build plain = Build.standard(Target.X86_64).withOptimisation("-O0");

    try (TraceReader a =
            TraceReader.open(Traces.record(folder.resolve("a"), name, optimised, "ra-slot"));
        TraceReader b =
            TraceReader.open(Traces.record(folder.resolve("b"), name, plain, "stock"))) {
      assertVerdict(Diff.of(a, b).result(), SAME);
    }
  }

  private static SchemeChoice scheme(String name) {
    return SchemeChoice.builtin(name, Map.of());
  }

  private static void assertVerdict(ComparisonResult result, ComparisonResult.Verdict expected) {
    assertThat(result.verdict()).as(String.join("\n", result.lines())).isEqualTo(expected);
  }
}
