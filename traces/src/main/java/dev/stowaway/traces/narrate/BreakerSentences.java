package dev.stowaway.traces.narrate;

import dev.stowaway.abi.event.BreakerEvent;
import dev.stowaway.abi.event.BreakerEvent.MaskLevel;
import dev.stowaway.abi.event.BreakerEvent.Obstacle;
import dev.stowaway.abi.event.BreakerEvent.PollPoint;
import dev.stowaway.abi.event.BreakerEvent.WorkKind;

/** The {@link Narrator}'s sentences on polls, masks and asynchronous work. */
final class BreakerSentences {
  private BreakerSentences() {}

  static String tell(BreakerEvent event, String function) {
    if (event instanceof BreakerEvent.WorkPosted e) {
      String target = e.target() == BreakerEvent.NO_THREAD ? "any thread" : "thread " + e.target();
      return "Work %s, %s, is posted for %s.%s"
          .formatted(e.work(), name(e.kind()), target, e.raising() ? " It may throw." : "");
    } else if (event instanceof BreakerEvent.WorkStarted e) {
      return "%s polls%s and takes work %s, %s."
          .formatted(function, when(e.point()), e.work(), name(e.kind()));
    } else if (event instanceof BreakerEvent.WorkDelayed e) {
      return "Work %s may throw, so it waits: at the poll in %s, %s."
          .formatted(e.work(), function, why(e.obstacle()));
    } else if (event instanceof BreakerEvent.WorkDropped e) {
      return "Work " + e.work() + " is dropped, because its thread has ended.";
    } else if (event instanceof BreakerEvent.BitsMoved e) {
      return "The bits for any thread pass from "
          + holder(e.from())
          + " to "
          + holder(e.to())
          + ".";
    } else if (event instanceof BreakerEvent.MaskChanged e) {
      return "In " + function + ", " + masked(e.level()) + ".";
    } else if (event instanceof BreakerEvent.WaitRefused) {
      return function + " would wait inside a non-preemptible mask, so the call fails.";
    } else if (event instanceof BreakerEvent.VersionNoticed e) {
      return "%s polls and finds instrumentation version %s: tracing is %s."
          .formatted(function, e.version(), e.tracing() ? "on" : "off");
    } else if (event instanceof BreakerEvent.Polled e) {
      return function + " polls" + when(e.point()) + ".";
    }
    throw Narrator.untold(event);
  }

  private static String name(WorkKind kind) {
    return switch (kind) {
      case SIGNAL -> "a signal's handler";
      case PENDING_CALL -> "a pending call";
      case COLLECTION -> "a collection";
      case YIELD -> "a request to yield";
      case INTERRUPT -> "an interrupt";
    };
  }

  private static String when(PollPoint point) {
    return switch (point) {
      case EXPLICIT -> "";
      case UNMASK -> " as it leaves a mask";
      case ALLOCATION -> " in operator new";
      case WAIT -> " while it waits";
    };
  }

  private static String why(Obstacle obstacle) {
    return switch (obstacle) {
      case CLEANUP -> "a cleanup is running";
      case NOEXCEPT -> "a noexcept function is in the way";
      case NO_UNWIND_ENTRY -> "a function with no unwind entry is in the way";
      case NO_HANDLER -> "no frame would catch it";
    };
  }

  private static String masked(MaskLevel level) {
    return switch (level) {
      case NONE -> "the thread is unmasked";
      case RAISING -> "the thread is masked: callbacks that may throw wait";
      case CALLBACKS -> "a callback runs, and all others wait";
      case NON_PREEMPTIBLE -> "the thread is not preemptible: callbacks and other threads wait";
    };
  }

  private static String holder(int thread) {
    return thread == BreakerEvent.NO_THREAD ? "the machine" : "thread " + thread;
  }
}
