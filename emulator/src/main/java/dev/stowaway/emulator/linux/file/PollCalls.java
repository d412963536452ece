package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.linux.process.Wait;
import dev.stowaway.emulator.linux.signal.Signals;
import dev.stowaway.emulator.linux.time.Timespec;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Pages;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The system calls that wait for any of several descriptors. */
public record PollCalls(GuestProcess process, Descriptors descriptors, Signals signals)
    implements SystemCall.Group {
  private static final int POLLPRI = 0x2;
  private static final int POLLNVAL = 0x20;
  private static final int ALWAYS_REPORTED = OpenFile.POLLERR | OpenFile.POLLHUP | POLLNVAL;
  private static final int POLLFD_SIZE = 8;
  private static final int EVENTS = 4;
  private static final int REVENTS = 6;

  /** The poll conditions that correspond to the three sets of {@code select}. */
  private static final int[] SELECT_EVENTS = {
    OpenFile.POLLIN | OpenFile.POLLHUP | OpenFile.POLLERR,
    OpenFile.POLLOUT | OpenFile.POLLERR,
    POLLPRI
  };

  private record Interest(int descriptor, int events) {}

  /** Where the time that is left is written back, and its unit in nanoseconds. */
  private record Timeout(long address, long unit) {}

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "poll" -> a -> poll(a, Timespec.deadlineAfterMillis(process, a.getInt(2)), 0, 0);
      case "ppoll" -> a -> poll(a, Timespec.deadlineAfter(process, a.get(2)), a.get(2), a.get(3));
      case "select" -> a -> select(a, ProcessClock.MICROSECOND, 0);
      case "pselect6" -> a -> select(a, 1, a.get(5));
      default -> null;
    };
  }

  private long poll(Arguments a, long deadline, long timeout, long mask) {
    long array = a.get(0);
    Errno.EINVAL.when(a.get(1) < 0 || a.get(1) > Descriptors.LIMIT);
    List<Interest> interests = new ArrayList<>();
    for (long at = array; interests.size() < a.get(1); at += POLLFD_SIZE) {
      int events = (int) process.memory.read(at + EVENTS, Short.BYTES) | ALWAYS_REPORTED;
      interests.add(new Interest((int) process.memory.read(at, Integer.BYTES), events));
    }
    if (mask != 0) {
      signals.setMaskForCall(mask, a.get(4));
    }
    return await(
        interests,
        deadline,
        new Timeout(timeout, 1),
        () -> {
          for (int i = 0; i < interests.size(); i++) {
            long field = array + (long) i * POLLFD_SIZE + REVENTS;
            process.memory.write(field, Short.BYTES, readyEvents(interests.get(i)));
          }
          return countReady(interests);
        });
  }

  private long select(Arguments a, long unit, long mask) {
    Errno.EINVAL.when(a.getInt(0) < 0);
    int count = Math.min(a.getInt(0), Descriptors.LIMIT);
    int size = (count + Byte.SIZE - 1) / Byte.SIZE;
    long[] sets = {a.get(1), a.get(2), a.get(3)};
    List<Interest> interests = new ArrayList<>();
    for (int i = 0; i < sets.length; i++) {
      BitSet set = BitSet.valueOf(process.memory.readBytes(sets[i], sets[i] == 0 ? 0 : size));
      for (int descriptor : set.get(0, count).stream().toArray()) {
        Errno.EBADF.when(!descriptors.isOpen(descriptor));
        interests.add(new Interest(descriptor, SELECT_EVENTS[i]));
      }
    }
    long deadline =
        a.get(4) == 0
            ? ProcessClock.NEVER
            : process.clock.after(Timespec.read(process, a.get(4), unit));
    if (mask != 0 && process.word(mask, 0) != 0) {
      signals.setMaskForCall(process.word(mask, 0), process.word(mask, 1));
    }
    return await(
        interests,
        deadline,
        new Timeout(a.get(4), unit),
        () -> {
          IntStream.range(0, sets.length)
              .filter(i -> sets[i] != 0)
              .forEach(
                  i ->
                      process.memory.writeBytes(sets[i], ready(interests, SELECT_EVENTS[i], size)));
          return countReady(interests);
        });
  }

  private byte[] ready(List<Interest> interests, int events, int size) {
    BitSet set = new BitSet();
    for (Interest each : interests) {
      if (each.events == events && readyEvents(each) != 0) {
        set.set(each.descriptor);
      }
    }
    return GuestMemory.structure(size).put(set.toByteArray()).array();
  }

  private long await(
      List<Interest> interests, long deadline, Timeout timeout, LongSupplier report) {
    return process.scheduler.block(
        new Wait(
            () -> interests.isEmpty() ? "a signal" : "a descriptor to be ready",
            deadline,
            () -> countReady(interests) > 0,
            ending -> {
              if (deadline != ProcessClock.NEVER
                  && process.memory.allows(timeout.address, Pages.WRITE)) {
                long left = Math.max(0, deadline - process.clock.now());
                Timespec.write(process, timeout.address, left, timeout.unit);
              }
              return ending == Wait.Ending.SIGNAL ? Errno.EINTR.result() : report.getAsLong();
            }));
  }

  private long countReady(List<Interest> interests) {
    return interests.stream().filter(each -> readyEvents(each) != 0).count();
  }

  private int readyEvents(Interest interest) {
    if (interest.descriptor < 0) {
      return 0;
    }
    boolean open = descriptors.isOpen(interest.descriptor);
    return interest.events & (open ? descriptors.file(interest.descriptor).conditions() : POLLNVAL);
  }
}
