package dev.stowaway.simulator.explore.search;

import dev.stowaway.abi.guest.ExecutionContext;
import dev.stowaway.simulator.schedule.ThreadStep;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The words that other threads or tasks touched while one was preempted, in all schedules from
 * there.
 */
final class Footprint {
  /** Accesses differ in size, but none crosses a multiple of this many bytes. */
  private static final long WORD_SIZE = Long.BYTES;

  private final ExecutionContext preempted;
  private final Set<Long> touched = new HashSet<>();
  private final Set<Long> written = new HashSet<>();

  Footprint(ExecutionContext preempted) {
    this.preempted = preempted;
  }

  /** Adds one schedule, given its accesses from the preemption on. */
  void add(List<ChoiceLog.Access> accesses) {
    for (ChoiceLog.Access access : accesses) {
      if (access.context().equals(preempted)) {
        return;
      }
      touched.add(word(access.step()));
      if (access.step().isWrite()) {
        written.add(word(access.step()));
      }
    }
  }

  /**
   * Whether a step of the preempted thread has the same effect before all this as after it. The
   * program's own code may touch anything, and it shares reference counts with the runtime, which
   * changes those by compare-and-swap.
   */
  boolean commutesWith(ThreadStep step) {
    return switch (step.kind()) {
      case ENTRY -> true;
      case LOAD -> step.address() == 0 || !written.contains(word(step));
      case STORE -> step.address() == 0 || !touched.contains(word(step));
      default -> false;
    };
  }

  private static long word(ThreadStep access) {
    return access.address() / WORD_SIZE;
  }
}
