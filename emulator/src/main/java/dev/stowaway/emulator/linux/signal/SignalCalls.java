package dev.stowaway.emulator.linux.signal;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.LinuxThread;
import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.linux.process.SignalInfo;
import dev.stowaway.emulator.linux.process.ThreadSignals;
import dev.stowaway.emulator.linux.process.Wait;
import dev.stowaway.emulator.linux.time.Timespec;
import dev.stowaway.emulator.memory.GuestMemory;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The system calls that handle, mask, send and wait for signals. */
public record SignalCalls(GuestProcess process, Signals signals) implements SystemCall.Group {
  private static final int SIG_BLOCK = 0;
  private static final int SIG_UNBLOCK = 1;
  private static final int SIG_SETMASK = 2;
  private static final int ACTION_MASK_WORD = 3;

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "rt_sigaction" -> this::action;
      case "rt_sigprocmask" -> this::changeMask;
      case "rt_sigpending" -> this::pending;
      case "sigaltstack" -> this::alternateStack;
      case "rt_sigreturn", "sigreturn" -> a -> signals.leaveHandler();
      case "kill" -> a -> toProcess(a.getInt(0), sent(a.getInt(1), SignalInfo.SI_USER));
      case "tkill" -> a -> toThread(a.getInt(0), sent(a.getInt(1), SignalInfo.SI_TKILL));
      case "tgkill" -> a -> toThread(threadInGroup(a), sent(a.getInt(2), SignalInfo.SI_TKILL));
      case "rt_sigqueueinfo" -> a -> toProcess(a.getInt(0), queued(a.getInt(1), a.get(2)));
      case "rt_tgsigqueueinfo" -> a -> toThread(threadInGroup(a), queued(a.getInt(2), a.get(3)));
      case "pause" -> a -> pause();
      case "rt_sigsuspend" -> this::suspend;
      case "rt_sigtimedwait" -> this::await;
      default -> null;
    };
  }

  private long action(Arguments a) {
    int number = checked(a.getInt(0));
    Errno.EINVAL.when(number == 0 || a.get(3) != Long.BYTES);
    Signals.SignalAction old = signals.action(number);
    long maskOffset = (long) ACTION_MASK_WORD * process.wordSize;
    long from = a.get(1);
    if (from != 0) {
      Errno.EINVAL.when((SignalInfo.bit(number) & Signals.UNBLOCKABLE) != 0);
      signals.setAction(
          number,
          new Signals.SignalAction(
              process.word(from, 0),
              // A program learns that a flag is not supported by reading it back.
              process.word(from, 1) & Signals.KNOWN_FLAGS,
              process.word(from, 2),
              readSet(from + maskOffset) & ~Signals.UNBLOCKABLE));
    }
    long to = a.get(2);
    if (to != 0) {
      process.setWord(to, 0, old.handler());
      process.setWord(to, 1, old.flags());
      process.setWord(to, 2, old.restorer());
      writeSet(to + maskOffset, old.mask());
    }
    return 0;
  }

  private long pending(Arguments a) {
    Errno.EINVAL.when(Long.compareUnsigned(a.get(1), Long.BYTES) > 0);
    long set = signals.pendingFor(process.scheduler.current());
    byte[] bytes = GuestMemory.bytesOf(GuestMemory.structure(Long.BYTES).putLong(set));
    process.memory.writeBytes(a.get(0), Arrays.copyOf(bytes, a.getInt(1)));
    return 0;
  }

  private static int threadInGroup(Arguments a) {
    Errno.EINVAL.when(a.getInt(0) <= 0);
    Errno.ESRCH.when(a.getInt(0) != GuestProcess.PID);
    return a.getInt(1);
  }

  private long changeMask(Arguments a) {
    Errno.EINVAL.when(a.get(3) != Long.BYTES);
    long old = process.scheduler.current().signals.blocked;
    if (a.get(1) != 0) {
      long set = readSet(a.get(1));
      signals.setMask(
          switch (a.getInt(0)) {
            case SIG_BLOCK -> old | set;
            case SIG_UNBLOCK -> old & ~set;
            case SIG_SETMASK -> set;
            default -> throw Errno.EINVAL.failure();
          });
    }
    return a.get(2) == 0 ? 0 : writeSet(a.get(2), old);
  }

  private long alternateStack(Arguments a) {
    ThreadSignals thread = process.scheduler.current().signals;
    long sp = process.cpu.stackPointer();
    byte[] old = thread.describeStack(sp, process.wordSize);
    long result = a.get(0) == 0 ? 0 : thread.setStack(process, a.get(0), sp);
    if (result == 0 && a.get(1) != 0) {
      process.memory.writeBytes(a.get(1), old);
    }
    return result;
  }

  private static int checked(int number) {
    Errno.EINVAL.when(number < 0 || number > SignalInfo.SIGRTMAX);
    return number;
  }

  private static SignalInfo sent(int number, int code) {
    return SignalInfo.fromGuest(checked(number), code);
  }

  private SignalInfo queued(int number, long address) {
    return SignalInfo.read(process, checked(number), address);
  }

  /** Signal 0 only asks whether its target exists. */
  private long toProcess(int pid, SignalInfo info) {
    Errno.ESRCH.when(pid != 0 && Math.abs(pid) != GuestProcess.PID);
    if (info.number() != 0) {
      signals.sendToProcess(info);
    }
    return 0;
  }

  private long toThread(int tid, SignalInfo info) {
    Errno.EINVAL.when(tid <= 0);
    LinuxThread thread = process.scheduler.withTid(tid).orElseThrow(Errno.ESRCH::failure);
    if (info.number() != 0) {
      signals.sendToThread(thread, info);
    }
    return 0;
  }

  private long pause() {
    return process.scheduler.block(
        new Wait(
            () -> "a signal", ProcessClock.NEVER, () -> false, ending -> Errno.EINTR.result()));
  }

  private long suspend(Arguments a) {
    signals.setMaskForCall(a.get(0), a.get(1));
    return pause();
  }

  private long await(Arguments a) {
    Errno.EINVAL.when(a.get(3) != Long.BYTES);
    long set = readSet(a.get(0)) & ~Signals.UNBLOCKABLE;
    long infoAddress = a.get(1);
    LinuxThread thread = process.scheduler.current();
    return process.scheduler.block(
        new Wait(
            () -> "a signal",
            Timespec.deadlineAfter(process, a.get(2)),
            () -> (signals.pendingFor(thread) & set) != 0,
            ending -> {
              Errno.EAGAIN.when(ending == Wait.Ending.TIMEOUT);
              Errno.EINTR.when(ending == Wait.Ending.SIGNAL);
              SignalInfo info = signals.take(set);
              if (infoAddress != 0) {
                process.memory.writeBytes(infoAddress, info.bytes(process.wordSize));
              }
              return info.number();
            }));
  }

  private long readSet(long address) {
    return process.memory.read(address, Long.BYTES);
  }

  private long writeSet(long address, long set) {
    process.memory.write(address, Long.BYTES, set);
    return 0;
  }
}
