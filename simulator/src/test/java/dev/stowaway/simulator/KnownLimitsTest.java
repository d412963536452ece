package dev.stowaway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.Outcome;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.source.Expectation;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.programs.toolchain.Toolchain;
import org.junit.jupiter.api.Test;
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

  @Test
  void aFrameThatNeverSavesItsReturnAddressIsNamedWithTheFlagThatCuresIt() {
    TestProgram program = Corpus.named("noreturn_without_slot");
    Expectation expected = program.expectation().orElseThrow();
    Build clang = Build.standard(Target.ARM).withToolchain(Toolchain.CLANG);
    Build bare = clang.withExtraFlags("-fno-unwind-tables");

    assertThat(Captured.run(program, bare, "ra-slot").result().outcome())
        .isInstanceOfSatisfying(
            Outcome.Unsupported.class,
            end -> assertThat(end.message()).contains("task", "no slot", "-funwind-tables"));
    assertThat(Captured.run(program, bare, "tls").seen()).isEqualTo(expected);
    assertThat(Captured.run(program, clang, "ra-slot").seen()).isEqualTo(expected);
  }
}
