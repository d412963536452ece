package dev.stowaway.abi.event;

/**
 * What happened to asynchronous work, which a thread learns of from its breaker word and does at a
 * poll point. Each piece of work has a number, counted from 1 in the order of posting.
 */
public sealed interface BreakerEvent extends Event {
  /** Stands for a thread's number where work is for any thread, or the machine holds it. */
  int NO_THREAD = 0;

  /** Work was posted for a thread, or for {@link #NO_THREAD} in particular. */
  record WorkPosted(int work, WorkKind kind, int target, boolean raising) implements BreakerEvent {}

  /** The running thread took work at a poll point, and now does it. */
  record WorkStarted(int work, WorkKind kind, PollPoint point, long pc) implements BreakerEvent {}

  /** A raising callback stays pending, because an exception could not leave this poll point. */
  record WorkDelayed(int work, Obstacle obstacle, long pc) implements BreakerEvent {}

  /** The one thread that could have done some work has ended. */
  record WorkDropped(int work) implements BreakerEvent {}

  /** With one runner, the bits for any thread moved between threads or the machine. */
  record BitsMoved(int from, int to) implements BreakerEvent {}

  /** The running thread's mask changed. */
  record MaskChanged(MaskLevel level, long pc) implements BreakerEvent {}

  /** A call failed rather than wait inside a non-preemptible mask. */
  record WaitRefused(long pc) implements BreakerEvent {}

  /** The running thread found a new instrumentation version in its word. */
  record VersionNoticed(int version, boolean tracing, long pc) implements BreakerEvent {}

  /** A thread that traces has polled. */
  record Polled(PollPoint point, long pc) implements BreakerEvent {}

  /** The reasons to break, each with a bit in the word. A poll serves them in this order. */
  enum WorkKind {
    SIGNAL,
    PENDING_CALL,
    COLLECTION,
    YIELD,
    INTERRUPT
  }

  /** The places at which a thread tests its word. */
  enum PollPoint {
    EXPLICIT,
    UNMASK,
    ALLOCATION,
    WAIT
  }

  /** What a thread holds off. Each level adds to the one before. */
  enum MaskLevel {
    NONE,
    /** Callbacks that may throw. */
    RAISING,
    /** All callbacks. A thread is at this level while it runs one. */
    CALLBACKS,
    /** Requests to yield and the scheduler's tick as well. */
    NON_PREEMPTIBLE
  }

  /** Why a throw from a poll point would end in {@code std::terminate}. */
  enum Obstacle {
    CLEANUP,
    NOEXCEPT,
    NO_UNWIND_ENTRY,
    NO_HANDLER
  }
}
