package dev.stowaway.simulator.debug;

import java.util.List;

/** Where a run is to stop next. */
sealed interface Goal {
  /**
   * On, to a breakpoint, a watchpoint, a signal or the end of a step. The schedule is not gdb's to
   * change, so a thread that has no action runs too, but nothing stops it.
   *
   * @param stepping the thread that is to run one instruction, or 0
   * @param from the position at which the run goes on
   */
  record Forward(List<Request.Action> actions, int stepping, long from) implements Goal {
    boolean resumes(int thread) {
      return actions.stream().anyMatch(action -> action.appliesTo(thread));
    }
  }

  /** To a position, past all else. */
  record Position(long position, StopReply reply) implements Goal {}

  /**
   * To a position, noting the last breakpoint or watchpoint before it. The next run goes there.
   *
   * @param earliest where it goes if nothing is hit from there on
   */
  record LastHit(long before, Position earliest) implements Goal {}

  /** To the first instruction after an event, by its number in a trace. */
  record Event(long number) implements Goal {}

  /** To the end, since gdb has left. */
  record Detached() implements Goal {}

  /** To a position, where the run is given up. */
  record Quit(long position) implements Goal {}
}
