package dev.stowaway.emulator.linux.time;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.ProcessClock;

/** Reads and writes the guest's {@code timespec} and {@code timeval} structures. */
public final class Timespec {
  private static final int FIRST_TIME64_CALL = 403;
  private static final int LAST_TIME64_CALL = 423;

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

  static long write(GuestProcess process, long address, long nanoseconds, long unit) {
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
    return number >= FIRST_TIME64_CALL && number <= LAST_TIME64_CALL
        ? Long.BYTES
        : process.wordSize;
  }
}
