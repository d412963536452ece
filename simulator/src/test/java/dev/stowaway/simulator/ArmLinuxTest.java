package dev.stowaway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.Outcome;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.run.RunSpec;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What only a program for 32-bit ARM Linux asks of the machine. */
class ArmLinuxTest {
  private static final TestProgram PROGRAM =
      TestProgram.of(
          "arm_linux",
          """
          #include <pthread.h>
          #include <cstdio>
          volatile bool started;
          [[gnu::target("arm"), gnu::noinline]] void arm_hints() { asm("yield; sev; wfe"); }
          void hints() {
            pthread_t other;
            pthread_create(&other, nullptr, [](void* none) { started = true; return none; }, nullptr);
            while (!started) asm("yield");
            asm("yield; yield.w; sev; wfe; sev; wfe.w");
            arm_hints();
          }
          void helpers() {
            auto swap = (int (*)(int, int, int*))0xffff0fc0;
            auto swap64 = (int (*)(long long*, long long*, long long*))0xffff0f60;
            int word = 1;
            long long old = 1LL << 32, next = 5LL << 32, wide = old;
            for (int i = 0; i < 2; i++) {
              std::printf("%d", swap(1, 2 + i, &word) == 0);
              std::printf("%d ", swap64(&old, &next, &wide) == 0);
            }
            ((void (*)())0xffff0fa0)();
            bool tls = ((void* (*)())0xffff0fe0)() == __builtin_thread_pointer();
            std::printf("%d %llx %d %d", word, wide, tls, *(int*)0xffff0ffc);
          }
          int main(int, char** argv) {
            if (*argv[1] == 'h') hints();
            if (*argv[1] == 'k') helpers();
            if (*argv[1] == 'c') asm("yield; .inst.w 0xfac0f080");  // ARMv8's crc32b
          }
          """);

  @Test
  void aSpinLoopMayUseHints() {
    assertThat(run("hints").result().outcome()).isEqualTo(new Outcome.Exited(0));
  }

  @Test
  void anInstructionThatTheCpuLacksIsNamedEvenAfterAHint() {
    assertThat(run("crc").result().outcome())
        .isInstanceOfSatisfying(
            Outcome.Unsupported.class,
            end -> assertThat(end.message()).contains("lacks the instruction", "main"));
  }

  /** Linux's Documentation/arch/arm/kernel_user_helpers.rst says what each does. */
  @Test
  void theKernelsHelpersSwapOnlyTheExpectedValue() {
    assertThat(run("kuser").stdout()).isEqualTo("11 00 2 500000000 1 5");
  }

  private static Captured run(String argument) {
    RunSpec spec = Captured.spec(PROGRAM, Build.standard(Target.ARM), "ra-slot");
    return Captured.run(spec.withArguments(List.of(argument)), "");
  }
}
