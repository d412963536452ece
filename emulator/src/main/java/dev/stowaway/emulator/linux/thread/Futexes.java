package dev.stowaway.emulator.linux.thread;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.LinuxThread;
import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.linux.process.Wait;
import dev.stowaway.emulator.linux.time.Timespec;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code futex(2)}. Waiters are woken in the order in which they came. */
public final class Futexes implements SystemCall.Group {
  static final int ANY_BITS = -1;

  private static final int WAIT = 0;
  private static final int WAKE = 1;
  private static final int REQUEUE = 3;
  private static final int CMP_REQUEUE = 4;
  private static final int WAKE_OP = 5;
  private static final int WAIT_BITSET = 9;
  private static final int WAKE_BITSET = 10;
  private static final int PRIVATE = 128;
  private static final int CLOCK_REALTIME = 256;
  private static final int FUTEX_WAITERS = 0x8000_0000;
  private static final int FUTEX_OWNER_DIED = 0x4000_0000;
  private static final int FUTEX_TID_MASK = 0x3fff_ffff;
  private static final int ROBUST_LIST_LIMIT = 2048;

  private static final class Waiter {
    final int bits;
    long address;
    boolean woken;

    Waiter(long address, int bits) {
      this.address = address;
      this.bits = bits;
    }
  }

  private final GuestProcess process;
  private final Set<Waiter> waiters = new LinkedHashSet<>();

  public Futexes(GuestProcess process) {
    this.process = process;
  }

  @Override
  public @Nullable SystemCall find(String name) {
    return name.equals("futex") ? this::futex : null;
  }

  int wake(long address, int most, int bits) {
    List<Waiter> woken = waitingAt(address, most, bits);
    for (Waiter waiter : woken) {
      waiter.woken = true;
      waiters.remove(waiter);
    }
    return woken.size();
  }

  /** Marks each mutex of an exiting thread as having lost its owner, and wakes a waiter. */
  void releaseRobustList(LinuxThread thread) {
    long head = thread.robustList;
    try {
      long futexOffset = Cursor.signExtend(process.word(head, 1), Byte.SIZE * process.wordSize);
      long entry = process.word(head, 0);
      for (int i = 0; entry != head && i < ROBUST_LIST_LIMIT; i++) {
        long futex = entry + futexOffset;
        int value = (int) process.memory.read(futex, Integer.BYTES);
        if ((value & FUTEX_TID_MASK) == thread.tid()) {
          process.memory.write(futex, Integer.BYTES, (value & FUTEX_WAITERS) | FUTEX_OWNER_DIED);
          wake(futex, 1, ANY_BITS);
        }
        entry = process.word(entry, 0);
      }
    } catch (MemoryFault noList) {
      // Linux too gives up on a list that it cannot read.
    }
  }

  private long futex(Arguments a) {
    long address = a.get(0);
    int value = a.getInt(2);
    Errno.EINVAL.when(address % Integer.BYTES != 0);
    int operation = a.getInt(1) & ~(PRIVATE | CLOCK_REALTIME);
    Errno.ENOSYS.when((a.getInt(1) & CLOCK_REALTIME) != 0 && operation <= WAKE_OP);
    return switch (operation) {
      case WAIT -> await(address, value, ANY_BITS, Timespec.deadlineAfter(process, a.get(3)));
      case WAIT_BITSET -> await(address, value, bits(a), absoluteDeadline(a));
      case WAKE -> wake(address, Math.max(value, 1), ANY_BITS);
      case WAKE_BITSET -> wake(address, Math.max(value, 1), bits(a));
      case REQUEUE -> requeue(address, value, a.get(4), a.getInt(3));
      case CMP_REQUEUE -> {
        expect(address, a.getInt(5));
        yield requeue(address, value, a.get(4), a.getInt(3));
      }
      case WAKE_OP -> {
        boolean both = changeAndCompare(a.get(4), a.getInt(5));
        int woken = wake(address, Math.max(value, 1), ANY_BITS);
        yield (long) woken + (both ? wake(a.get(4), Math.max(a.getInt(3), 1), ANY_BITS) : 0);
      }
      default -> process.unknownCall();
    };
  }

  /** Carries out a FUTEX_OP, whose fields are op:4, cmp:4, oparg:12 and cmparg:12. */
  private boolean changeAndCompare(long address, int encoded) {
    Errno.EINVAL.when(address % Integer.BYTES != 0);
    int argument = encoded << 8 >> 20;
    int operand = encoded < 0 ? 1 << argument : argument;
    int old = (int) process.memory.read(address, Integer.BYTES);
    int changed =
        switch (encoded >> 28 & 7) {
          case 0 -> operand;
          case 1 -> old + operand;
          case 2 -> old | operand;
          case 3 -> old & ~operand;
          case 4 -> old ^ operand;
          default -> throw Errno.ENOSYS.failure();
        };
    process.memory.write(address, Integer.BYTES, changed);
    int other = encoded << 20 >> 20;
    return switch (encoded >> 24 & 0xf) {
      case 0 -> old == other;
      case 1 -> old != other;
      case 2 -> old < other;
      case 3 -> old <= other;
      case 4 -> old > other;
      case 5 -> old >= other;
      default -> throw Errno.ENOSYS.failure();
    };
  }

  private static int bits(Arguments a) {
    Errno.EINVAL.when(a.getInt(5) == 0);
    return a.getInt(5);
  }

  private long absoluteDeadline(Arguments a) {
    if (a.get(3) == 0) {
      return ProcessClock.NEVER;
    }
    long now = process.clock.now() + ((a.getInt(1) & CLOCK_REALTIME) != 0 ? ProcessClock.EPOCH : 0);
    return process.clock.after(Timespec.read(process, a.get(3), 1) - now);
  }

  private void expect(long address, int value) {
    Errno.EAGAIN.when((int) process.memory.read(address, Integer.BYTES) != value);
  }

  private long await(long address, int expected, int bits, long deadline) {
    expect(address, expected);
    Waiter waiter = new Waiter(address, bits);
    waiters.add(waiter);
    return process.scheduler.block(
        new Wait(
            () -> describe(waiter.address),
            deadline,
            () -> waiter.woken,
            ending -> {
              waiters.remove(waiter);
              return switch (ending) {
                case READY -> 0;
                case TIMEOUT -> Errno.ETIMEDOUT.result();
                case SIGNAL ->
                    (deadline == ProcessClock.NEVER ? Errno.ERESTARTSYS : Errno.EINTR).result();
              };
            }));
  }

  private long requeue(long from, int toWake, long to, int toMove) {
    Errno.EINVAL.when(toWake < 0 || toMove < 0);
    int woken = wake(from, toWake, ANY_BITS);
    List<Waiter> moved = waitingAt(from, toMove, ANY_BITS);
    moved.forEach(waiter -> waiter.address = to);
    return (long) woken + moved.size();
  }

  private List<Waiter> waitingAt(long address, int most, int bits) {
    return waiters.stream()
        .filter(waiter -> waiter.address == address && (waiter.bits & bits) != 0)
        .limit(most)
        .toList();
  }

  private String describe(long address) {
    for (LinuxThread thread : process.scheduler.threads()) {
      if (thread.clearTid == address) {
        return "thread " + thread.number + " to exit";
      }
    }
    String variable =
        process.objects.code().symbolAt(address).map(in -> " in " + in.name()).orElse("");
    return "the futex at " + hex(address) + variable;
  }
}
