package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.memory.GuestMemory;

/** The counter of {@code eventfd(2)}, which is unsigned. */
final class EventFile implements OpenFile {
  private static final long MAXIMUM = -2;

  private final boolean semaphore;
  private long counter;
  private long reads;
  private long writes;

  EventFile(long counter, boolean semaphore) {
    this.counter = counter;
    this.semaphore = semaphore;
  }

  @Override
  public int poll() {
    return (counter != 0 ? POLLIN : 0) | (counter != MAXIMUM ? POLLOUT : 0);
  }

  @Override
  public long wakeUps(int events) {
    return ((events & POLLIN) != 0 ? writes : 0) + ((events & POLLOUT) != 0 ? reads : 0);
  }

  @Override
  public boolean canRead(int most) {
    Errno.EINVAL.when(most < Long.BYTES);
    return counter != 0;
  }

  @Override
  public byte[] read(int most) {
    long taken = semaphore ? 1 : counter;
    counter -= taken;
    reads++;
    return GuestMemory.bytesOf(GuestMemory.structure(Long.BYTES).putLong(taken));
  }

  @Override
  public boolean canWrite(byte[] bytes) {
    Errno.EINVAL.when(bytes.length != Long.BYTES || valueOf(bytes) == -1);
    return Long.compareUnsigned(valueOf(bytes), MAXIMUM - counter) <= 0;
  }

  @Override
  public int write(byte[] bytes, int offset) {
    counter += valueOf(bytes);
    writes++;
    return Long.BYTES;
  }

  private static long valueOf(byte[] bytes) {
    return GuestMemory.structure(Long.BYTES).put(bytes).getLong(0);
  }
}
