package dev.stowaway.simulator.explore;

import static dev.stowaway.simulator.explore.Explorations.TWO_THREADS;
import static dev.stowaway.simulator.explore.Explorations.bound;
import static dev.stowaway.simulator.explore.Explorations.explore;
import static dev.stowaway.simulator.explore.Explorations.locate;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.simulator.Captured;
import dev.stowaway.simulator.explore.search.Conclusion;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.schedule.Injection;
import dev.stowaway.unwinder.builtin.BuiltinScheme;
import dev.stowaway.unwinder.builtin.FrameTable;
import org.junit.jupiter.api.Test;

/** All frames collide here, so every entry and every count of passers is shared. */
class FrameTableTest {
  @Test
  void threadsMayRaceForAnEntry() {
    Program program = locate(TWO_THREADS, Isa.ARM64);
    int preemptions = Integer.getInteger("stowaway.bound", 1);

    assertThat(explore(program, withEntries(program, 4), bound(preemptions)).conclusion())
        .isInstanceOf(Conclusion.Held.class);
  }

  @Test
  void aSignalHandlerMayUseTheTableAtAnyStep() {
    Program program = locate("corpus:tail_call_end_catch", Isa.ARM64);

    assertThat(explore(program, withEntries(program, 3), bound(0), Injection.SIGNALS).conclusion())
        .isInstanceOfSatisfying(
            Conclusion.Held.class, held -> assertThat(held.injected()).isGreaterThan(80));
  }

  @Test
  void aFullTableIsALimit() {
    Program program = locate("corpus:recursive_handlers", Isa.ARM64);

    assertThat(Captured.run(withEntries(program, 2), "").result().outcome())
        .isInstanceOfSatisfying(
            Outcome.LimitReached.class, end -> assertThat(end.toString()).contains("room for 2"));
  }

  private static RunSpec withEntries(Program program, int entries) {
    var repairs = BuiltinScheme.FRAME_TABLE.settings().keySet();
    return RunSpec.of(program.binary())
        .withScheme(
            SchemeChoice.custom("small-table", () -> FrameTable.colliding(repairs, entries)));
  }
}
