package dev.stowaway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.Outcome;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.source.Expectation;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.LinkageKind;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.programs.toolchain.Toolchain;
import dev.stowaway.simulator.run.SchemeChoice;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where ARM's exception ABI defeats the proposal, Stowaway says so, and names what helps. */
class ArmHazardsTest {
  @ParameterizedTest
  @EnumSource(names = {"ARM", "CORTEX_M"})
  void aCantunwindDestructorIsNamedWithTheFlagThatCuresIt(Target target) {
    TestProgram program = Corpus.named("no_unwind_info_noexcept");
    TestProgram withTables = TestProgram.of("with_tables", program.source().replace("-fno-", "-f"));
    Captured without = Captured.run(program, Build.standard(target), "ra-slot");
    Captured with = Captured.run(withTables, Build.standard(target), "ra-slot");

    assertThat(without.seen()).isNotEqualTo(expected(program));
    assertThat(without.warnings().get(0)).contains("~Transaction()", "-funwind-tables");
    assertThat(with.seen()).isEqualTo(expected(program));
    assertThat(with.warnings()).isEmpty();
  }

  @Test
  void aFrameThatNeverSavesItsReturnAddressIsNamedWithTheFlagThatCuresIt() {
    TestProgram program = Corpus.named("noreturn_without_slot");
    Build clang = Build.standard(Target.ARM).withToolchain(Toolchain.CLANG);
    Build bare = clang.withExtraFlags("-fno-unwind-tables");

    assertThat(Captured.run(program, bare, "ra-slot").result().outcome())
        .isInstanceOfSatisfying(
            Outcome.Unsupported.class,
            end -> assertThat(end.message()).contains("task", "no slot", "-funwind-tables"));
    assertThat(Captured.run(program, bare, "tls").seen()).isEqualTo(expected(program));
    assertThat(Captured.run(program, clang, "ra-slot").seen()).isEqualTo(expected(program));
  }

  @ParameterizedTest
  @CsvSource({
    "exit_in_handler, ARM, __run_exit_handlers",
    "exit_in_handler, CORTEX_M, __call_exitprocs",
    "vec_helpers, ARM, uncatch_exception",
    "vec_helpers, CORTEX_M, uncatch_exception",
    "signal_during_unwinding, ARM, pthread_sigmask"
  })
  void aCantunwindLibraryFunctionIsNamedAndScanningGetsPastIt(
      String name, Target target, String function) {
    TestProgram program = Corpus.named(name);
    var spec = Captured.spec(program, Build.standard(target), "ra-slot");
    var scanning = SchemeChoice.builtin("ra-slot", Map.of("scan-stack", "on"));

    assertThat(program.on(target).directives().limit()).isPresent();
    assertThat(program.on(Target.ARM64).directives().limit()).isEmpty();
    assertThat(Captured.run(spec, "").warnings()).singleElement().asString().contains(function);
    assertThat(Captured.run(spec.withScheme(scanning), "").seen()).isEqualTo(expected(program));
  }

  /** The shared C library has neither an unwind entry nor a name for these two bases. */
  @ParameterizedTest
  @ValueSource(strings = {"thread_started_in_handler", "fiber_started_in_catch"})
  void theBaseOfAStackIsNoHazard(String name) {
    TestProgram program = Corpus.named(name);
    Captured run = Captured.run(program, dynamic(), "ra-slot");

    assertThat(run.seen()).isEqualTo(expected(program));
    assertThat(run.warnings()).isEmpty();
  }

  @Test
  void aNamelessFunctionThatHidesARecordIsStillReported() {
    Captured run = Captured.run(Corpus.named("exit_in_handler"), dynamic(), "ra-slot");

    assertThat(run.warnings()).singleElement().asString().contains("libc.so.6+0x");
  }

  private static Build dynamic() {
    return Build.standard(Target.ARM).withLinkage(LinkageKind.DYNAMIC);
  }

  private static Expectation expected(TestProgram program) {
    return program.expectation().orElseThrow();
  }
}
