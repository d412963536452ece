package dev.stowaway.emulator.linux.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent.SwitchReason;
import dev.stowaway.abi.event.MachineEvent.ThreadSwitch;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.platform.InstructionBudget;
import dev.stowaway.emulator.platform.SchedulingPolicy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchedulerTest {
  private static final class NewestFirst implements SchedulingPolicy {
    @Override
    public int choose(List<Integer> runnable, int previous, SwitchReason reason) {
      return runnable.get(runnable.size() - 1);
    }

    @Override
    public long slice(int thread) {
      return 3 * InstructionBudget.TRAP_COST;
    }
  }

  private final ProcessClock clock = new ProcessClock();
  private final List<Event> events = new ArrayList<>();
  private final Scheduler scheduler =
      new Scheduler(clock, new InstructionBudget(), (from, to) -> {}, events::add);

  @Test
  void trapsAloneUseUpASlice() {
    scheduler.setPolicy(new NewestFirst());
    assertThat(scheduler.budget()).isEqualTo(Cpu.NO_BUDGET);
    scheduler.newThread();
    scheduler.dispatch();
    scheduler.newThread();
    for (int trap = 0; trap < 3; trap++) {
      assertThat(scheduler.current().number).isEqualTo(2);
      scheduler.chargeTrap();
      scheduler.dispatch();
    }
    assertThat(events).endsWith(new ThreadSwitch(2, 3, SwitchReason.PREEMPTED, 0));
  }

  @Test
  void timeLeapsToADeadlineAndWithoutOneIsStuck() {
    long deadline = clock.after(ProcessClock.SECOND);
    scheduler.block(new Wait(() -> "", deadline, () -> false, ending -> 0));
    assertThat(scheduler.dispatch()).isFalse();
    assertThat(scheduler.idle()).isTrue();
    assertThat(clock.now()).isEqualTo(deadline);
    scheduler.block(new Wait(() -> "", ProcessClock.NEVER, () -> false, ending -> 0));
    assertThat(scheduler.idle()).isFalse();
  }
}
