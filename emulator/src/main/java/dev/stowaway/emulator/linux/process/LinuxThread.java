package dev.stowaway.emulator.linux.process;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The kernel's state for one thread. */
public final class LinuxThread {
  public static final int NAME_SIZE = 16;

  /** How the thread polls its breaker word in system calls that wait. */
  public static final class Polling {
    /** Whether the present wait is a poll point. */
    public boolean isPollPoint;

    /** How much work had been posted when the thread last polled in a wait. */
    public int seen;

    /** The stack pointer of the call that was interrupted to run callbacks, or 0. */
    public long interruptedAt;

    public long interruptedDeadline;

    /** How many waits were refused under the present mask. */
    public int refusals;
  }

  /** What it has asked of the scheduler. A new thread inherits this. */
  public record Scheduling(int policy, int nice, int affinity) {
    public static final int ALL_PROCESSORS = 0xf;
  }

  public Scheduling scheduling = new Scheduling(0, 0, Scheduling.ALL_PROCESSORS);
  public final int number;
  public final Polling polling = new Polling();
  public final ThreadSignals signals = new ThreadSignals();

  /** The CPU's saved state, while another thread runs. */
  public long context;

  /** The system call that it is blocked in. */
  public @Nullable Wait wait;

  boolean hasRun;

  /** The time that it had run for when it last left the CPU. */
  long cpuTime;

  public boolean exited;

  /** Set by a system call that gives the thread new registers instead of a result. */
  public boolean registersReplaced;

  /** How many system calls and throws it has made. */
  long position;

  /** The futex to clear and wake when it exits, or 0. */
  public long clearTid;

  /** The head of its list of robust mutexes, or 0. */
  public long robustList;

  /** The address of its block of memory for a Java runtime, or 0 until that is asked for. */
  public long storage;

  /** Without a terminator. */
  public byte[] name = new byte[0];

  LinuxThread(int number) {
    this.number = number;
    hasRun = number == 1;
  }

  /** Keeps as much of a name as Linux does. */
  public void setName(byte[] text) {
    int length = 0;
    while (length < Math.min(text.length, NAME_SIZE - 1) && text[length] != 0) {
      length++;
    }
    name = Arrays.copyOf(text, length);
  }

  public int tid() {
    return GuestProcess.PID + number - 1;
  }

  boolean canRun(long now) {
    return wait == null || signals.hasDeliverable() || wait.ending(now) != Wait.Ending.SIGNAL;
  }
}
