package dev.stowaway.emulator.linux.time;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.ProcessClock;
import java.util.concurrent.TimeUnit;

/** Reads and writes the guest's {@code timespec} and {@code timeval} structures. */
public final class Timespec {
  private static final int FIRST_TIME64_CALL = 403;
  private static final int LAST_TIME64_CALL = 423;

  private static final int EPOLL_PWAIT2 = 441;

  /** An {@code itimerspec} or {@code itimerval}, in nanoseconds. */
  public record Setting(long interval, long value) {
    public static Setting read(GuestProcess process, long address, long unit) {
      long second = address + 2L * timeSize(process);
      return new Setting(
          Timespec.read(process, address, unit), Timespec.read(process, second, unit));
    }

    public long write(GuestProcess process, long address, long unit) {
      Errno.EFAULT.when(address == 0);
      Timespec.write(process, address, interval, unit);
      return Timespec.write(process, address + 2L * timeSize(process), value, unit);
    }
  }

  private Timespec() {}

  /** Reads a {@code timespec} (unit 1) or a {@code timeval} (unit 1,000) as nanoseconds. */
  public static long read(GuestProcess process, long address, long unit) {
    int size = timeSize(process);
    long seconds = Cursor.signExtend(process.memory.read(address, size), size * Byte.SIZE);
    long fraction = process.word(address + size, 0);
    Errno.EINVAL.when(seconds < 0 || fraction < 0 || fraction >= ProcessClock.SECOND / unit);
    boolean tooFar = seconds >= ProcessClock.NEVER / ProcessClock.SECOND;
    return tooFar ? ProcessClock.NEVER : seconds * ProcessClock.SECOND + fraction * unit;
  }

  /** The end of a timeout given as a {@code timespec}, where a null pointer means none. */
  public static long deadlineAfter(GuestProcess process, long address) {
    return address == 0 ? ProcessClock.NEVER : process.clock.after(read(process, address, 1));
  }

  /** The end of a timeout in milliseconds, where a negative one means none. */
  public static long deadlineAfterMillis(GuestProcess process, int millis) {
    return millis < 0
        ? ProcessClock.NEVER
        : process.clock.after(TimeUnit.MILLISECONDS.toNanos(millis));
  }

  public static long write(GuestProcess process, long address, long nanoseconds, long unit) {
    if (address != 0) {
      int size = timeSize(process);
      process.memory.write(address, size, nanoseconds / ProcessClock.SECOND);
      process.memory.write(address + size, size, nanoseconds % ProcessClock.SECOND / unit);
    }
    return 0;
  }

  /** The size of a time_t in the running call. 32-bit ISAs have extra calls for 64 bits. */
  private static int timeSize(GuestProcess process) {
    long number = process.callNumber();
    return (number >= FIRST_TIME64_CALL && number <= LAST_TIME64_CALL) || number == EPOLL_PWAIT2
        ? Long.BYTES
        : process.wordSize;
  }
}
