package dev.stowaway.simulator.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.Captured;
import dev.stowaway.simulator.run.RunSpec;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShadowStackTest {
  private static final TestProgram OVERWRITE =
      TestProgram.read(Path.of("../examples/shadow-stack/overwrite.cpp"));

  private final Monitor monitor = new Monitor().withShadowStack(true);

  @ParameterizedTest
  @CsvSource({"ARM64, tls", "X86_64, tls", "X86_64, stock"})
  void aChangedReturnAddressIsFoundAtTheReturn(Target target, String scheme) {
    Captured run = Captured.run(OVERWRITE, Build.standard(target), scheme, monitor);

    assertThat(run.stdout()).isEqualTo("returned to the wrong call\n");
    assertThat(only().detail())
        .matches("a return goes to \\w+ in main, but the shadow stack has \\w+ in main");
    assertThat(only().site().describe()).matches("in visit.*: ret");
  }

  @ParameterizedTest
  @CsvSource({"ARM64, ra-slot", "X86_64, stock"})
  void orElseWhenAnExceptionLandsByIt(Target target, String scheme) {
    RunSpec spec = Captured.spec(OVERWRITE, Build.standard(target), scheme);

    Captured run = Captured.run(spec.withArguments(List.of("throw")), "", monitor);

    assertThat(run.stdout()).isEqualTo("caught for the wrong call\n");
    assertThat(only().detail())
        .matches("an exception lands for the call at \\w+ in main, which .*");
  }

  /** Each leaves frames in another way than by a return, or has the runtime call the guest. */
  @ParameterizedTest
  @CsvSource({
    "tail_call_end_catch, ra-slot",
    "longjmp_retries_same_call, ra-slot",
    "fibers_copy_one_stack, ra-slot",
    "fiber_migrates_threads, frame-table",
    "throw_from_sigsegv, frame-table",
    "signal_handler_in_catch, ra-slot",
    "pthread_cancel_in_catch, ra-slot",
    "throwing_exception_destructor, ra-slot"
  })
  void whatTheLibraryAndTheKernelSupportIsNoFault(String name, String scheme) {
    TestProgram program = Corpus.named(name);
    for (Target target : List.of(Target.ARM64, Target.X86_64)) {
      Monitor fresh = new Monitor().withShadowStack(true);

      Captured run = Captured.run(program, Build.standard(target), scheme, fresh);

      assertThat(run.seen()).isEqualTo(program.expectation().orElseThrow());
      assertThat(fresh.violations()).isEmpty();
      assertThat(fresh.undecided()).isEmpty();
    }
  }

  @Test
  void gcc12EntersALandingPadOnArm64ByAReturn() {
    TestProgram program = Corpus.named("cleanup_order");
    RunSpec spec = Captured.spec(program, Build.standard(Target.ARM64), "stock");

    Captured.run(spec, "", monitor);

    assertThat(only().site().describe()).matches("in _Unwind_RaiseException, .*: ret");
  }

  @Test
  void aStackSwitchThatTheLibraryKnowsNothingOfIsAFault() {
    TestProgram program = Corpus.named("fibers_behind_opaque_frames");

    Captured.run(program, Build.standard(Target.ARM64), "frame-table", monitor);

    assertThat(only().site().describe()).contains("switch_stacks");
  }

  @Test
  void thereIsNoneOn32BitArm() {
    TestProgram program = Corpus.named("cleanup_order");

    assertThatThrownBy(() -> Captured.run(program, Build.standard(Target.ARM), "tls", monitor))
        .hasMessageStartingWith("arm has no shadow stack");
  }

  private Violation only() {
    assertThat(monitor.violations())
        .extracting(Violation::invariant)
        .containsExactly(Invariant.SHADOW_STACK);
    return monitor.violations().get(0);
  }
}
