package dev.stowaway.programs.corpus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.programs.Choices;
import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.compile.NativeRuntime;
import dev.stowaway.programs.compile.ReferenceRun;
import dev.stowaway.programs.corpus.Matrix.Case;
import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.LinkageKind;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.programs.toolchain.Toolchain;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the corpus with the native runtime, outside the simulator. {@code -Dstowaway.native=all}
 * takes every program in place of a sample.
 */
class NativeRuntimeTest {
  /** The limits in docs/native.md. Each must give a wrong answer, so that the list stays true. */
  private static final Set<String> LIMITS =
      Set.of("return_address_in_handler", "globals_cached_across_stacks");

  /** Between them they run every file of the runtime. */
  private static final List<String> SAMPLE =
      List.of(
          "callee_saved_doubles arm64,gcc,O2,static cortex-m,gcc,O2,static",
          "c_personality_once x86-64,gcc,O2,dynamic",
          "exit_in_handler cortex-m,gcc,O2,static",
          "fibers_behind_opaque_frames arm64,gcc,O2,static x86-64,gcc,O2,static cortex-m,gcc,O2,static",
          "fibers_copy_one_stack x86-64,gcc,O2,static",
          "globals_scope_guards cortex-m,gcc,O2,static",
          "globals_swapped_by_fibers x86-64,gcc,O2,static",
          "globals_written x86-64,gcc,O2,static",
          "own_personality x86-64,gcc,O2,static cortex-m,gcc,O2,static",
          "pac_ret_tail_call arm64,gcc,O2,static",
          "pthread_cancel_in_catch arm64,gcc,O2,dynamic x86-64,gcc,O2,static",
          "rethrow_while_rethrowing cortex-m,gcc,O2,static",
          "rtos_floating_point cortex-m,gcc,O2,static",
          "specification_bad_exception x86-64,gcc,O2,static cortex-m,gcc,O2,static",
          "uncaught_in_every_frame x86-64,gcc,O2,static");

  private final CompilerDriver driver = new CompilerDriver();

  static Stream<Case> cases() {
    if (isSample()) {
      return SAMPLE.stream()
          .map(line -> List.of(line.split(" ")))
          .flatMap(NativeRuntimeTest::sample);
    }
    List<Case> plain = Matrix.full().stream().filter(each -> isPlain(each.build())).toList();
    return Stream.of(
            plain.stream(),
            Matrix.selected().stream(),
            plain.stream().flatMap(NativeRuntimeTest::withoutTables))
        .flatMap(each -> each)
        .filter(each -> NativeRuntime.BUILTIN.supports(each.build()))
        .distinct();
  }

  @ParameterizedTest
  @MethodSource("cases")
  void theCorpusPassesExceptForTheLimits(Case each) {
    check(each.program(), each.build(), !LIMITS.contains(each.program().name()));
  }

  @ParameterizedTest
  @CsvSource({
    "abandoned_records, x86-64",
    "abandoned_records, cortex-m",
    "beyond_the_pool, x86-64",
    "deleted_tasks, cortex-m",
    "records_run_out, x86-64"
  })
  void memoryIsReusedOrRunsOutAsDocumented(String name, String isa) {
    check(own(name), Build.standard(Target.named(isa)), true);
  }

  @Test
  void threadsWritesToTheGlobalsAreObeyedAndFibersSwapsAreNot() {
    check(own("globals_written_by_threads"), Build.standard(Target.X86_64), true);
  }

  @Test
  void aForeignExceptionIsCountedOnceItIsRethrown() {
    check(own("foreign_rethrow_is_counted"), Build.standard(Target.X86_64), true);
  }

  @Test
  void aSearchReadsNothingPastTheStack() {
    check(own("base_under_guard_page"), Build.standard(Target.X86_64), true);
  }

  @Test
  void aColdPartIsNotTakenForABase() {
    check(own("cold_frame"), Build.standard(Target.X86_64), true);
  }

  @Test
  void aFunctionThatASignalStopsBeforeItsPrologueIsPassed() {
    check(own("signal_before_prologue"), Build.standard(Target.X86_64), true);
  }

  /** Each level lays out frames in its own way. */
  static Stream<Build> opaqueBuilds() {
    Stream<Build> builds =
        Stream.of(Target.ARM64, Target.X86_64, Target.CORTEX_M).map(Build::standard);
    return isSample()
        ? builds
        : builds.flatMap(each -> Stream.of("-O0", "-O2", "-Os").map(each::withOptimisation));
  }

  @ParameterizedTest
  @MethodSource("opaqueBuilds")
  void aQueryPassesAFrameWithNoEntryOrElseTerminates(Build build) {
    check(own("frames_without_entries"), build, true);
    assertThat(check(own("unreadable_frame"), build, true).stderr())
        .contains("stowaway: an unreadable frame may hide an exception");
  }

  private static boolean isSample() {
    String name = System.getProperty("stowaway.native", "sample");
    return Choices.find(List.of("sample", "all"), "set of programs", name).equals("sample");
  }

  private static TestProgram own(String name) {
    return TestProgram.read(Path.of("src/test/resources/native", name + ".cpp")).withoutFile();
  }

  private Execution check(TestProgram program, Build build, boolean passes) {
    Path binary = driver.compile(program, build, NativeRuntime.BUILTIN);

    Execution run = ReferenceRun.run(binary, build, program.stdin());

    assertThat(program.expectation().orElseThrow().isMetBy(run.stdout(), run.status()))
        .as("%s %s meets its expected file with %s", program, build, run)
        .isEqualTo(passes);
    return run;
  }

  private static Stream<Case> sample(List<String> words) {
    return words.stream()
        .skip(1)
        .map(build -> new Case(Corpus.named(words.get(0)), Build.parse(build)));
  }

  private static boolean isPlain(Build build) {
    return build.toolchain() == Toolchain.GCC
        && build.linkage() == LinkageKind.STATIC
        && build.extraFlags().isEmpty();
  }

  /** Firmware as the compiler makes it by default, with no entry for what cannot throw. */
  private static Stream<Case> withoutTables(Case each) {
    return each.build().equals(Build.standard(Target.CORTEX_M))
        ? Stream.of(new Case(each.program(), each.build().withExtraFlags("-fno-unwind-tables")))
        : Stream.empty();
  }
}
