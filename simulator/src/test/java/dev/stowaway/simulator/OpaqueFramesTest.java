package dev.stowaway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.Outcome;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.LinkageKind;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.programs.toolchain.Toolchain;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Frames with no unwind entry hide nothing, and no stack sees into its neighbour. */
@org.junit.jupiter.api.parallel.Execution(ExecutionMode.CONCURRENT)
class OpaqueFramesTest {
  @ParameterizedTest
  @EnumSource(Target.class)
  void fibersOnAdjacentStacksSeeOnlyTheirOwnExceptions(Target target) {
    TestProgram program = Corpus.named("fibers_behind_opaque_frames");
    RunSpec spec = Captured.spec(program, Build.standard(target), "ra-slot");
    for (int seed = 2; seed <= 6; seed++) {
      Captured run = Captured.run(spec.withArguments(List.of(String.valueOf(seed))), "");

      assertThat(run.seen())
          .as("seed %d: %s", seed, run)
          .isEqualTo(program.expectation().orElseThrow());
      assertThat(run.warnings()).isEmpty();
      assertThat(run.statistics().threadLocalAccesses()).isZero();
    }
  }

  /** Its frame has a size that no instruction shows, and it leaves by a computed jump. */
  @Test
  void aFrameThatCannotBeDecidedStopsTheRunAndIsNamed() {
    TestProgram program =
        TestProgram.of(
            "undecided",
            """
            #include <cstdio>
            #include <exception>
            extern "C" void inscrutable(void (*)(), long);
            asm(R"(.pushsection .text
            inscrutable: sub %rsi, %rsp; mov %rsi, (%rsp); lea 1f(%rip), %rax; mov %rax, 8(%rsp)
              call *%rdi; jmp *8(%rsp)
            1: add (%rsp), %rsp; ret
            .popsection)");
            void ask() { std::printf("%d\\n", bool(std::current_exception())); std::fflush(stdout); }
            int main() {
              inscrutable(ask, 24);
              try { throw 1; } catch (int) { inscrutable(ask, 24); }
            }
            """);

    Captured run = Captured.run(program, Build.standard(Target.X86_64), "ra-slot");

    assertThat(run.stdout()).isEqualTo("0\n");
    assertThat(run.result().outcome())
        .isInstanceOfSatisfying(
            Outcome.Unsupported.class,
            end -> assertThat(end.message()).startsWith("inscrutable has no unwind entry"));
  }

  /** The shared C library has neither an unwind entry nor a name for these frames. */
  @ParameterizedTest
  @ValueSource(strings = {"thread_started_in_handler", "fiber_started_in_catch", "exit_in_handler"})
  void namelessFramesAreDecidedToo(String name) {
    TestProgram program = Corpus.named(name);
    Captured run =
        Captured.run(
            program, Build.standard(Target.ARM).withLinkage(LinkageKind.DYNAMIC), "ra-slot");

    assertThat(run.seen()).as("%s", run).isEqualTo(program.expectation().orElseThrow());
    assertThat(run.warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "no_unwind_info_callback, ARM64, gcc, call_opaque",
    "generated_code_callback, X86_64, gcc, 0x",
    "no_unwind_info_noexcept, X86_64, clang, Transaction::~Transaction()",
    "no_unwind_info_noexcept, CORTEX_M, gcc, Transaction::~Transaction()",
    "exit_in_handler, ARM, gcc, __run_exit_handlers",
    "exit_in_handler, CORTEX_M, gcc, __call_exitprocs",
    "signal_during_unwinding, ARM, gcc, pthread_sigmask"
  })
  void withoutTheRepairTheFrameHidesTheExceptionAndIsNamed(
      String name, Target target, String toolchain, String function) {
    TestProgram program = Corpus.named(name);
    RunSpec spec =
        Captured.spec(
            program, Build.standard(target).withToolchain(Toolchain.named(toolchain)), "ra-slot");
    SchemeChoice blind = SchemeChoice.builtin("ra-slot", Map.of("scan-stack", "off"));

    Captured without = Captured.run(spec.withScheme(blind), "");

    assertThat(without.seen()).isNotEqualTo(program.expectation().orElseThrow());
    assertThat(without.warnings().get(0)).contains(function, "no unwind entry");
    assertThat(Captured.run(spec, "").seen()).isEqualTo(program.expectation().orElseThrow());
  }
}
