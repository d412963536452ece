package dev.stowaway.simulator.explore;

import static dev.stowaway.simulator.explore.Explorations.bound;
import static dev.stowaway.simulator.explore.Explorations.explore;
import static dev.stowaway.simulator.explore.Explorations.failure;
import static dev.stowaway.simulator.explore.Explorations.locate;
import static dev.stowaway.simulator.explore.Explorations.replay;
import static dev.stowaway.simulator.explore.Explorations.spec;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.simulator.explore.search.Conclusion;
import dev.stowaway.simulator.run.Program;
import org.junit.jupiter.api.Test;

/** The search moves an RTOS's tick. */
class TicksTest {
  private final Program program = locate("corpus:rtos_tick_between_throws", Isa.CORTEX_M);

  /** After one tick the other task runs to its end, and so leaves the one list as it found it. */
  @Test
  void twoTicksBreakTheToolchainsRuntimeAndTheTokenRepeatsThem() {
    Conclusion.Failed failed = failure(explore(program, "stock", bound(2)));

    assertThat(failed.preemptions()).isEqualTo(2);
    assertThat(failed.timeline().lines().get(0)).contains("task 1", "task 2");
    assertThat(failed.timeline().lines()).filteredOn(row -> row.contains("** tick")).hasSize(2);
    assertThat(failed.failure()).contains("on task");
    assertThat(replay(program, spec(program, "stock"), failed.schedule().token()))
        .contains(failed.failure());
  }

  @Test
  void raSlotHoldsWhereverATickFalls() {
    assertThat(explore(program, "ra-slot", bound(1)).conclusion())
        .isInstanceOfSatisfying(
            Conclusion.Held.class, held -> assertThat(held.schedules()).isGreaterThan(20));
  }
}
