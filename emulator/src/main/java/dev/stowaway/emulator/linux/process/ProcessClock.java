package dev.stowaway.emulator.linux.process;

import java.util.ArrayList;
import java.util.List;

/** Virtual time in nanoseconds. It passes as threads run, and jumps when all of them wait. */
public final class ProcessClock {
  public static final long NEVER = Long.MAX_VALUE;
  public static final long SECOND = 1_000_000_000;
  public static final long MICROSECOND = 1_000;
  public static final long TICKS_PER_SECOND = 100;

  /** The time that a system call takes. It is long, so that a loop soon sees the clock move. */
  public static final long KERNEL_ENTRY_NANOS = 10 * MICROSECOND;

  /** CLOCK_REALTIME at time 0: 2024-01-01 00:00 UTC. */
  public static final long EPOCH = 1_704_067_200 * SECOND;

  /** Runs an action at a time, and then at intervals if it has one. */
  public final class Timer {
    private final Runnable action;
    private final boolean onCpuTime;
    public long deadline = NEVER;
    public long interval;

    private Timer(Runnable action, boolean onCpuTime) {
      this.action = action;
      this.onCpuTime = onCpuTime;
    }

    /** The time until the deadline, or 0 if there is none. */
    public long left() {
      return deadline == NEVER ? 0 : deadline - time();
    }

    /** A delay of 0 disarms the timer. */
    public void expireAfter(long delay) {
      deadline = delay == 0 || after(delay) == NEVER ? NEVER : time() + delay;
    }

    private long time() {
      return onCpuTime ? busy : now;
    }
  }

  private final List<Timer> timers = new ArrayList<>();
  private long now = SECOND;
  private long busy;

  /** CLOCK_MONOTONIC. */
  public long now() {
    return now;
  }

  /** The time that threads have spent running. */
  public long busy() {
    return busy;
  }

  /** The time after a delay, or {@link #NEVER} if that is too far off to count. */
  public long after(long delay) {
    return delay >= NEVER - EPOCH - now ? NEVER : now + delay;
  }

  public Timer newTimer(Runnable action) {
    return add(new Timer(action, false));
  }

  /** A timer that runs only while a thread does. */
  public Timer newCpuTimer(Runnable action) {
    return add(new Timer(action, true));
  }

  private Timer add(Timer timer) {
    timers.add(timer);
    return timer;
  }

  public void remove(Timer timer) {
    timers.remove(timer);
  }

  boolean hasTimers() {
    return !timers.isEmpty();
  }

  long nextTimer() {
    return timers.stream()
        .mapToLong(timer -> timer.onCpuTime ? NEVER : timer.deadline)
        .min()
        .orElse(NEVER);
  }

  public void work(long nanoseconds) {
    busy += nanoseconds;
    advanceTo(now + nanoseconds);
  }

  void advanceTo(long time) {
    now = Math.max(now, time);
    for (Timer timer : timers) {
      long late = timer.time() - timer.deadline;
      if (late >= 0) {
        timer.expireAfter(timer.interval == 0 ? 0 : timer.interval - late % timer.interval);
        timer.action.run();
      }
    }
  }
}
