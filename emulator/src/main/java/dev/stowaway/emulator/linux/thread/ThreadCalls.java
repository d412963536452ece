package dev.stowaway.emulator.linux.thread;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.LinuxThread;
import dev.stowaway.emulator.linux.process.Scheduler;
import dev.stowaway.emulator.memory.Pages;
import java.util.Arrays;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The system calls that start, name and end threads. */
public final class ThreadCalls implements SystemCall.Group {
  private static final long CLONE_THREAD = 0x1_0000;

  /** CLONE_VM, CLONE_FS, CLONE_FILES and CLONE_SIGHAND. Our threads always share all of these. */
  private static final long CLONE_SHARED = 0xf00;

  /** The exit signal, CLONE_SYSVSEM and CLONE_DETACHED, which mean nothing for our threads. */
  private static final long CLONE_WITHOUT_EFFECT = 0x44_00ff;

  private static final long CLONE_SETTLS = 0x8_0000;
  private static final long CLONE_PARENT_SETTID = 0x10_0000;
  private static final long CLONE_CHILD_CLEARTID = 0x20_0000;
  private static final long CLONE_CHILD_SETTID = 0x100_0000;
  private static final int PR_SET_NAME = 15;
  private static final int PR_GET_NAME = 16;
  private static final int ROBUST_HEAD_WORDS = 3;
  private static final int STATUS_MASK = 0xff;

  private final GuestProcess process;
  private final Scheduler scheduler;
  private final Futexes futexes;
  private final Deque<Long> freeStorage;
  private int firstThreadStatus;

  public ThreadCalls(GuestProcess process, Futexes futexes, Deque<Long> freeStorage) {
    this.process = process;
    this.scheduler = process.scheduler;
    this.futexes = futexes;
    this.freeStorage = freeStorage;
  }

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "clone" -> this::cloneThread;
      case "exit" -> a -> exit(a.getInt(0) & STATUS_MASK);
      case "exit_group" -> a -> exitGroup(a.getInt(0) & STATUS_MASK);
      case "gettid" -> a -> scheduler.current().tid();
      case "set_tid_address" -> this::setTidAddress;
      case "set_robust_list" -> this::setRobustList;
      case "sched_yield" -> this::yieldCpu;
      case "prctl" -> this::control;
      // These have names so that the refusal can say what was wanted.
      case "fork", "vfork", "execve", "socket", "socketpair" -> a -> process.unknownCall();
      // Libraries try these first, and have another way.
      case "clone3", "rseq", "copy_file_range" -> a -> Errno.ENOSYS.result();
      default -> null;
    };
  }

  private long cloneThread(Arguments a) {
    long flags = a.get(0);
    if ((flags & CLONE_THREAD) == 0) {
      return process.unknownCall();
    }
    long optional =
        CLONE_SETTLS
            | CLONE_PARENT_SETTID
            | CLONE_CHILD_CLEARTID
            | CLONE_CHILD_SETTID
            | CLONE_WITHOUT_EFFECT;
    process.lacks((flags & ~optional) != (CLONE_THREAD | CLONE_SHARED), Errno.EINVAL);
    long limit = process.config.limits().get(Limit.THREADS);
    if (scheduler.threads().size() >= limit) {
      throw RunEnded.atLimit(
          "the guest needs more than its limit of %s threads at once; raise %s, or start fewer"
              .formatted(limit, Limit.THREADS.option()));
    }
    long stack = a.get(1) != 0 ? a.get(1) : process.cpu.stackPointer();
    long childTid = a.get(process.abi.calls().cloneChildTid());
    LinuxThread child = scheduler.newThread();
    child.signals.blocked = scheduler.current().signals.blocked;
    child.name = scheduler.current().name;
    child.scheduling = SchedulingCalls.inherited(scheduler.current().scheduling);
    child.clearTid = (flags & CLONE_CHILD_CLEARTID) != 0 ? childTid : 0;
    storeTid((flags & CLONE_PARENT_SETTID) != 0 ? a.get(2) : 0, child.tid());
    storeTid((flags & CLONE_CHILD_SETTID) != 0 ? childTid : 0, child.tid());

    Cpu cpu = process.cpu;
    long parent = cpu.saveContext();
    if ((flags & CLONE_SETTLS) != 0) {
      cpu.setThreadPointer(a.get(process.abi.calls().cloneTls()));
    }
    cpu.setStackPointer(stack);
    cpu.registers().set(cpu.isa().calls().result(), 0);
    child.context = cpu.saveContext();
    cpu.restoreContext(parent);
    if (process.events.listening()) {
      process.events.accept(new MachineEvent.ThreadStart(child.number, stack));
    }
    return child.tid();
  }

  /** Linux ignores a bad address here. */
  private void storeTid(long address, int tid) {
    if (address % Integer.BYTES == 0 && process.memory.allows(address, Pages.WRITE)) {
      process.memory.write(address, Integer.BYTES, tid);
    }
  }

  private long exit(int status) {
    LinuxThread thread = scheduler.current();
    if (thread.number == 1) {
      firstThreadStatus = status;
    }
    if (scheduler.threads().size() == 1) {
      return exitGroup(firstThreadStatus);
    }
    futexes.releaseRobustList(thread);
    storeTid(thread.clearTid, 0);
    futexes.wake(thread.clearTid, 1, Futexes.ANY_BITS);
    if (process.events.listening()) {
      process.events.accept(new MachineEvent.ThreadExit());
    }
    if (thread.storage != 0) {
      freeStorage.add(thread.storage);
    }
    scheduler.exit();
    return 0;
  }

  private static long exitGroup(int status) {
    throw RunEnded.with(new Outcome.Exited(status));
  }

  private long setRobustList(Arguments a) {
    Errno.EINVAL.when(a.get(1) != (long) ROBUST_HEAD_WORDS * process.wordSize);
    scheduler.current().robustList = a.get(0);
    return 0;
  }

  private long setTidAddress(Arguments a) {
    scheduler.current().clearTid = a.get(0);
    return scheduler.current().tid();
  }

  @SuppressWarnings("UnusedVariable") // It has the shape of a SystemCall.
  private long yieldCpu(Arguments a) {
    scheduler.yieldCpu();
    return 0;
  }

  private long control(Arguments a) {
    LinuxThread thread = scheduler.current();
    switch (a.getInt(0)) {
      case PR_SET_NAME ->
          thread.setName(process.memory.readString(a.get(1), LinuxThread.NAME_SIZE - 1));
      case PR_GET_NAME ->
          process.memory.writeBytes(a.get(1), Arrays.copyOf(thread.name, LinuxThread.NAME_SIZE));
      default -> throw process.lacking(Errno.EINVAL);
    }
    return 0;
  }
}
