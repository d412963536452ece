package dev.stowaway.simulator.interrupt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.BreakerEvent;
import dev.stowaway.abi.event.BreakerEvent.Obstacle;
import dev.stowaway.abi.event.BreakerEvent.WorkKind;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.compile.ReferenceRun;
import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.Captured;
import dev.stowaway.simulator.interrupt.InterruptSettings.Mode;
import dev.stowaway.simulator.monitor.Monitor;
import dev.stowaway.simulator.run.RunSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expected files follow from the rules in docs/interrupts.md: no other runtime has them. */
class InterruptsTest {
  private static final Build BUILD = Build.standard(Target.ARM64);

  static TestProgram example(String name) {
    return TestProgram.read(Path.of("../examples/interrupts", name + ".cpp"));
  }

  private static TestProgram program(String name) {
    return TestProgram.read(Path.of("src/test/resources/interrupts", name + ".cpp"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          masks           | arm64,gcc,O2,static
          masks           | x86-64,clang,O0,dynamic
          masks           | arm,gcc,O2,static
          waits           | arm64,gcc,O2,static
          waits           | x86-64,gcc,O2,dynamic
          threads         | arm64,gcc,O2,static
          noexcept_caller | x86-64,gcc,O2,static
          noexcept_caller | arm64,clang,O2,static
          noexcept_caller | arm,clang,O2,static,-mthumb
          """)
  void followsTheRulesInBothModesAndOnEachKindOfRuntime(String name, String build) {
    TestProgram program = program(name);
    for (String scheme : List.of("ra-slot", "tls", "stock")) {
      RunSpec spec = Captured.spec(program, Build.parse(build), scheme);
      for (Mode mode : Mode.values()) {
        Monitor monitor = new Monitor();

        Captured run =
            Captured.run(spec.withInterrupts(new InterruptSettings(mode, false)), "", monitor);

        assertThat(run.seen())
            .as("%s, %s: %s", scheme, mode, run.result().outcome())
            .isEqualTo(program.expectation().orElseThrow());
        assertThat(monitor.violations()).isEmpty();
      }
    }
  }

  @Test
  void theStackSaysThatACleanupIsRunning() {
    TestProgram program = example("in_cleanup");
    List<BreakerEvent.WorkDelayed> delays = new ArrayList<>();

    Captured run =
        Captured.run(
            program, BUILD, "ra-slot", Captured.collecting(BreakerEvent.WorkDelayed.class, delays));

    assertThat(run.seen()).isEqualTo(program.expectation().orElseThrow());
    assertThat(delays).extracting(each -> each.obstacle()).containsExactly(Obstacle.CLEANUP);
    assertThat(run.statistics().threadLocalAccesses()).isZero();
  }

  @Test
  void raisingInACleanupTerminates() {
    RunSpec spec =
        Captured.spec(example("in_cleanup"), BUILD, "ra-slot")
            .withInterrupts(new InterruptSettings(Mode.ONE_RUNNER, true));

    Captured run = Captured.run(spec, "");

    assertThat(run.result().status()).isEqualTo(134);
    assertThat(run.stderr()).contains("terminate called", "Stop");
  }

  @Test
  void theMachineHoldsTheBitsThatNoRunnerCanTake() {
    List<BreakerEvent> events = new ArrayList<>();

    Captured.run(
        program("threads"), BUILD, "ra-slot", Captured.collecting(BreakerEvent.class, events));

    assertThat(events)
        .containsSubsequence(
            new BreakerEvent.WorkPosted(1, WorkKind.PENDING_CALL, 0, true),
            new BreakerEvent.BitsMoved(0, 2),
            new BreakerEvent.WorkPosted(2, WorkKind.PENDING_CALL, 0, false),
            new BreakerEvent.BitsMoved(3, 0),
            new BreakerEvent.BitsMoved(0, 1));
    assertThat(events).filteredOn(BreakerEvent.Polled.class::isInstance).hasSize(2);
  }

  @Test
  void aRequestToYieldEndsTheTurnAtTheNextPoll() {
    String source =
        """
        #include <pthread.h>
        #include <stowaway.h>
        volatile bool ran;
        int main() {
          pthread_t other;
          pthread_create(&other, nullptr, [](void*) -> void* { for (;;) ran = true; }, nullptr);
          for (int i = 0; i < 20; i++) {
            stowaway::request_yield(1);
            stowaway::poll();
          }
        }
        """;
    List<MachineEvent.ThreadSwitch> switches = new ArrayList<>();

    Captured.run(
        TestProgram.of("yields", source),
        BUILD,
        "ra-slot",
        Captured.collecting(MachineEvent.ThreadSwitch.class, switches));

    assertThat(switches).anyMatch(each -> each.reason() == MachineEvent.SwitchReason.YIELDED);
  }

  @Test
  void aLoopOfRefusedWaitsEndsTheRun() {
    String source =
        """
        #include <semaphore.h>
        #include <stowaway.h>
        int main() {
          sem_t never;
          sem_init(&never, 0, 0);
          stowaway::NonPreemptibleMask mask;
          while (sem_wait(&never) != 0) {}
        }
        """;

    Captured run = Captured.run(TestProgram.of("stubborn", source), BUILD, "ra-slot");

    assertThat(run.result().outcome().toString()).contains("inside a non-preemptible mask");
  }

  @Test
  void theSameBinaryRunsWithoutTheSimulator() {
    Execution run =
        ReferenceRun.run(new CompilerDriver().compile(example("in_cleanup"), BUILD), BUILD, "");

    assertThat(run.stdout().lines()).containsExactly("flushed", "failed");
    assertThat(run.status()).isZero();
  }
}
