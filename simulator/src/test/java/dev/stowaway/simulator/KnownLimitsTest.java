package dev.stowaway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.UnwindEvent.BlockedWalk;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.source.Expectation;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.programs.toolchain.Toolchain;
import dev.stowaway.simulator.run.SchemeChoice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Where ra-slot is wrong, it is wrong in the way that the docs say. */
class KnownLimitsTest {
  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64"})
  void aFramePointerWalkSeesTheRecord(Target target) {
    TestProgram program = Corpus.named("return_address_in_handler");

    Captured run = Captured.run(program, Build.standard(target), "ra-slot");

    assertThat(run.stdout()).contains("frame-pointer walk unchanged: 0").endsWith("done\n");
    assertThat(run.result().status()).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64"})
  void assemblyWithNoUnwindEntryHidesTheException(Target target) {
    assertHidden(
        "no_unwind_info_callback",
        Build.standard(target),
        new Expectation("current exception: 0\nterminate\n", 1),
        "call_opaque");
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64"})
  void generatedCodeHidesTheException(Target target) {
    assertHidden(
        "generated_code_callback",
        Build.standard(target),
        new Expectation("current exception: 0\ncurrent exception: 0\n", 0),
        "0x");
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64"})
  void noexceptFunctionsWithoutTablesHideTheException(Target target) {
    assertHidden(
        "no_unwind_info_noexcept",
        Build.standard(target).withToolchain(Toolchain.CLANG),
        new Expectation("uncaught in destructor: 0\ncurrent exception in noexcept helper: 0\n", 0),
        "Transaction::~Transaction()",
        "keep()");
  }

  /** The wrong answer comes with one warning for each function, and scanning repairs it. */
  private static void assertHidden(
      String name, Build build, Expectation wrong, String... functions) {
    TestProgram program = Corpus.named(name);
    List<BlockedWalk> events = new ArrayList<>();

    Captured run =
        Captured.run(program, build, "ra-slot", Captured.collecting(BlockedWalk.class, events));

    assertThat(run.seen()).isEqualTo(wrong);
    assertThat(events).hasSameSizeAs(functions);
    assertThat(run.warnings()).hasSameSizeAs(functions);
    for (int i = 0; i < functions.length; i++) {
      assertThat(run.warnings().get(i)).startsWith(functions[i]).contains("no unwind entry");
    }

    SchemeChoice scanning = SchemeChoice.builtin("ra-slot", Map.of("scan-stack", "on"));
    Captured scanned =
        Captured.run(Captured.spec(program, build, "ra-slot").withScheme(scanning), "");
    assertThat(scanned.seen()).isEqualTo(program.expectation().orElseThrow());
    assertThat(scanned.warnings()).isEmpty();
  }
}
