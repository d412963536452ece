package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.linux.time.Timespec;
import dev.stowaway.emulator.memory.GuestMemory;
import java.nio.ByteBuffer;

/**
 * The timer of {@code timerfd_create(2)}. As on Linux, a periodic one that has expired starts again
 * only when it is read or asked for its time, so one that nobody reads hides no deadlock.
 */
final class TimerFile implements OpenFile {
  private final ProcessClock clock;
  private final ProcessClock.Timer timer;

  /** What the timer's own clock shows at time 0. */
  private final long origin;

  private long nextExpiry = ProcessClock.NEVER;
  private long interval;
  private long expirations;
  private long wakeUps;

  TimerFile(ProcessClock clock, long origin) {
    this.clock = clock;
    this.origin = origin;
    this.timer = clock.newTimer(() -> wakeUps++);
  }

  /** A value of 0 disarms the timer. */
  void set(Timespec.Setting setting, boolean absolute) {
    long delay = absolute ? setting.value() - origin - clock.now() : setting.value();
    nextExpiry = setting.value() == 0 ? ProcessClock.NEVER : clock.after(delay);
    timer.deadline = nextExpiry;
    interval = setting.interval();
    expirations = 0;
    wakeUps += poll() == 0 ? 0 : 1;
  }

  Timespec.Setting setting() {
    countExpirations();
    long left = nextExpiry == ProcessClock.NEVER ? 0 : nextExpiry - clock.now();
    return new Timespec.Setting(interval, left);
  }

  @Override
  public int poll() {
    return expirations != 0 || nextExpiry <= clock.now() ? POLLIN : 0;
  }

  @Override
  public long wakeUps(int events) {
    return wakeUps;
  }

  @Override
  public boolean canRead(int most) {
    Errno.EINVAL.when(most < Long.BYTES);
    return poll() != 0;
  }

  @Override
  public byte[] read(int most) {
    countExpirations();
    ByteBuffer count = GuestMemory.structure(Long.BYTES).putLong(expirations);
    expirations = 0;
    return GuestMemory.bytesOf(count);
  }

  @Override
  public boolean canWrite(byte[] bytes) {
    throw Errno.EINVAL.failure();
  }

  @Override
  public void close() {
    clock.remove(timer);
  }

  private void countExpirations() {
    long late = clock.now() - nextExpiry;
    if (nextExpiry <= clock.now()) {
      expirations += interval == 0 ? 1 : 1 + late / interval;
      nextExpiry = interval == 0 ? ProcessClock.NEVER : clock.after(interval - late % interval);
      timer.deadline = nextExpiry;
    }
  }
}
