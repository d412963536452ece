package dev.stowaway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.programs.compile.ReferenceRun;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.source.Expectation;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The board's exceptions, devices and clock. */
class CortexMBoardTest {
  private static final Build BUILD = Build.standard(Target.CORTEX_M);

  @Test
  void exceptionsAreTakenAsOnQemu() throws IOException {
    assertThat(sameAsQemu(firmware("exception_model"))).contains("unstacking");
  }

  /** QEMU's input comes at a time of the host's choosing, so it is no oracle here. */
  @Test
  void theUartIsAConsole() throws IOException {
    RunSpec spec = Captured.spec(firmware("uart"), BUILD, "stock");

    assertThat(Captured.run(spec, "polled\nby interrupt\n").seen())
        .isEqualTo(new Expectation("POLLED\nBY INTERRUPT\nsent by interrupt", 0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"rtos_tick_in_handler", "rtos_sleep_in_destructor"})
  void theToolchainsRuntimeGivesTheSameWrongAnswerAsOnQemu(String name) {
    TestProgram program = Corpus.named(name);

    assertThat(new Expectation(sameAsQemu(program), 0))
        .isNotEqualTo(program.expectation().orElseThrow());
  }

  /** Without the leap, the sleeps would take 16 billion instructions. */
  @Test
  void anInstructionTakesACycleAndSleepLeapsToTheTick() throws IOException {
    assertThat(Captured.run(firmware("clock"), BUILD, "stock").stdout())
        .isEqualTo(
            """
            a loop of 2000 instructions: 2000
            SysTick counts down by as many: 2000
            ticks are 16000000 cycles apart
            sleep on exit: 5 handlers
            wfe after sev: 0 ticks, then 1
            """);
  }

  @Test
  void watchingInstructionsDoesNotMoveTheTicks() {
    TestProgram program = Corpus.named("rtos_floating_point");
    List<MachineEvent.HandlerEntry> plain = new ArrayList<>();
    List<MachineEvent.HandlerEntry> watched = new ArrayList<>();
    List<Long> calls = new ArrayList<>();
    Instrument watcher =
        new Instrument() {
          @Override
          public void started(Run run) {
            var guest = run.guest();
            guest.observe(
                guest.code().objects().get(0),
                List.of("_Z4stepi"),
                () -> calls.add(guest.registers().get(0)));
          }
        };

    Captured.run(program, BUILD, "stock", entriesInto(plain));
    Captured.run(program, BUILD, "stock", entriesInto(watched), watcher);

    assertThat(calls).hasSize(2000).doesNotHaveDuplicates();
    assertThat(watched).hasSizeGreaterThan(100).isEqualTo(plain);
  }

  @Test
  void eachTaskKeepsItsNumber() {
    List<MachineEvent.TaskSwitch> switches = new ArrayList<>();

    Captured.run(
        Corpus.named("rtos_tick_in_handler"),
        BUILD,
        "ra-slot",
        Captured.collecting(MachineEvent.TaskSwitch.class, switches));

    assertThat(switches)
        .extracting(each -> each.from() + ">" + each.to())
        .containsExactly("0>1", "1>2", "2>1", "1>2", "2>0");
  }

  private static Instrument entriesInto(List<MachineEvent.HandlerEntry> entries) {
    return Captured.collecting(MachineEvent.HandlerEntry.class, entries);
  }

  private static TestProgram firmware(String name) throws IOException {
    return TestProgram.of(
        name, Files.readString(Path.of("src/test/resources/firmware", name + ".cpp")));
  }

  private static String sameAsQemu(TestProgram program) {
    RunSpec spec = Captured.spec(program, BUILD, "stock");
    Execution qemu = ReferenceRun.run(spec.program(), BUILD, "");

    Captured run = Captured.run(spec, "");

    assertThat(run.stdout()).isEqualTo(qemu.stdout());
    assertThat(run.result().status()).as("%s", run).isEqualTo(qemu.status()).isZero();
    return run.stdout();
  }
}
