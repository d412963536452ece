package dev.stowaway.emulator.linux.thread;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.LinuxThread;
import dev.stowaway.emulator.linux.process.LinuxThread.Scheduling;
import org.jspecify.annotations.Nullable;

/**
 * Policies, priorities and affinity, as {@code sched(7)} has them for a user with no privileges.
 * Such a user gets no real-time policy, and the others promise no order of threads.
 */
public record SchedulingCalls(GuestProcess process) implements SystemCall.Group {
  private static final int SCHED_OTHER = 0;
  private static final int SCHED_FIFO = 1;
  private static final int SCHED_RR = 2;
  private static final int SCHED_BATCH = 3;
  private static final int SCHED_IDLE = 5;
  private static final int SCHED_DEADLINE = 6;
  private static final int SCHED_RESET_ON_FORK = 0x4000_0000;
  private static final int MAX_PRIORITY = 99;
  private static final int MAX_NICE = 19;
  private static final int PRIO_PROCESS = 0;

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "sched_get_priority_min" -> a -> isRealTime(a.getInt(0)) ? 1 : 0;
      case "sched_get_priority_max" -> a -> isRealTime(a.getInt(0)) ? MAX_PRIORITY : 0;
      case "sched_getscheduler" -> a -> thread(a.getInt(0)).scheduling.policy();
      case "sched_setscheduler" -> a -> setPolicy(thread(a.getInt(0)), a.getInt(1), a.get(2));
      case "sched_getparam" -> this::getPriority;
      case "sched_setparam" ->
          a -> setPolicy(thread(a.getInt(0)), thread(a.getInt(0)).scheduling.policy(), a.get(1));
      // The kernel's result is never negative, and the C library undoes this.
      case "getpriority" -> a -> MAX_NICE + 1 - niceThread(a).scheduling.nice();
      case "setpriority" -> this::setNice;
      case "sched_getaffinity" -> this::getAffinity;
      case "sched_setaffinity" -> this::setAffinity;
      case "getcpu" -> this::processor;
      default -> null;
    };
  }

  static Scheduling inherited(Scheduling parent) {
    return new Scheduling(parent.policy() & ~SCHED_RESET_ON_FORK, parent.nice(), parent.affinity());
  }

  private static boolean isRealTime(int policy) {
    return switch (policy) {
      case SCHED_FIFO, SCHED_RR -> true;
      case SCHED_OTHER, SCHED_BATCH, SCHED_IDLE, SCHED_DEADLINE -> false;
      default -> throw Errno.EINVAL.failure();
    };
  }

  private LinuxThread thread(int tid) {
    Errno.EINVAL.when(tid < 0);
    return process.scheduler.withTid(tid).orElseThrow(Errno.ESRCH::failure);
  }

  private LinuxThread niceThread(Arguments a) {
    process.lacks(a.getInt(0) != PRIO_PROCESS, Errno.EINVAL);
    return thread(a.getInt(1));
  }

  private long getPriority(Arguments a) {
    Errno.EINVAL.when(a.get(1) == 0);
    thread(a.getInt(0));
    return storeUnlessNull(a.get(1), 0);
  }

  private long setPolicy(LinuxThread thread, int flagged, long parameters) {
    int policy = flagged & ~SCHED_RESET_ON_FORK;
    Errno.EINVAL.when(parameters == 0 || policy == SCHED_DEADLINE);
    long priority = process.memory.read(parameters, Integer.BYTES);
    Errno.EINVAL.when(priority > MAX_PRIORITY || isRealTime(policy) != (priority != 0));
    Scheduling old = thread.scheduling;
    boolean leavesIdle =
        (old.policy() & ~SCHED_RESET_ON_FORK) == SCHED_IDLE && policy != SCHED_IDLE;
    Errno.EPERM.when(
        priority != 0 || leavesIdle || (old.policy() & ~flagged & SCHED_RESET_ON_FORK) != 0);
    thread.scheduling = new Scheduling(flagged, old.nice(), old.affinity());
    return 0;
  }

  private long setNice(Arguments a) {
    LinuxThread thread = niceThread(a);
    Scheduling old = thread.scheduling;
    Errno.EACCES.when(a.getInt(2) < old.nice());
    thread.scheduling =
        new Scheduling(old.policy(), Math.min(a.getInt(2), MAX_NICE), old.affinity());
    return 0;
  }

  private long getAffinity(Arguments a) {
    Errno.EINVAL.when(a.getInt(1) == 0 || a.getInt(1) % process.wordSize != 0);
    process.setWord(a.get(2), 0, thread(a.getInt(0)).scheduling.affinity());
    return process.wordSize;
  }

  private long setAffinity(Arguments a) {
    LinuxThread thread = thread(a.getInt(0));
    int mask =
        a.getInt(1) == 0 ? 0 : (int) process.memory.read(a.get(2), 1) & Scheduling.ALL_PROCESSORS;
    Errno.EINVAL.when(mask == 0);
    thread.scheduling = new Scheduling(thread.scheduling.policy(), thread.scheduling.nice(), mask);
    return 0;
  }

  /** A thread runs on the first processor that it may use, and all are on node 0. */
  private long processor(Arguments a) {
    storeUnlessNull(a.get(0), Integer.numberOfTrailingZeros(thread(0).scheduling.affinity()));
    return storeUnlessNull(a.get(1), 0);
  }

  private long storeUnlessNull(long address, int value) {
    if (address != 0) {
      process.memory.write(address, Integer.BYTES, value);
    }
    return 0;
  }
}
