package dev.stowaway.emulator.linux.time;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.LinuxThread;
import dev.stowaway.emulator.linux.process.ProcessClock;
import java.util.function.LongSupplier;

/** The clocks that a {@code clockid_t} can name, as {@code clock_gettime(2)} lists them. */
public final class Clocks {
  static final int REALTIME = 0;
  private static final int MONOTONIC = 1;
  private static final int PROCESS_CPUTIME_ID = 2;
  private static final int THREAD_CPUTIME_ID = 3;
  private static final int MONOTONIC_RAW = 4;
  private static final int REALTIME_COARSE = 5;
  private static final int MONOTONIC_COARSE = 6;
  private static final int BOOTTIME = 7;
  private static final int REALTIME_ALARM = 8;
  private static final int BOOTTIME_ALARM = 9;
  private static final int TAI = 11;

  // A negative id has the complement of a pid or tid above these bits (linux/posix-timers.h).
  private static final int CPUCLOCK_BITS = 3;
  private static final int CPUCLOCK_PERTHREAD = 4;
  private static final int CLOCKFD = 3;

  private Clocks() {}

  /** What a clock that a {@code timerfd} may use shows at time 0. */
  public static long timerOrigin(int id) {
    return switch (id) {
      case REALTIME -> ProcessClock.EPOCH;
      case MONOTONIC, BOOTTIME -> 0;
      case REALTIME_ALARM, BOOTTIME_ALARM -> throw Errno.EPERM.failure();
      default -> throw Errno.EINVAL.failure();
    };
  }

  static LongSupplier find(GuestProcess process, int id) {
    ProcessClock clock = process.clock;
    return switch (id) {
      case REALTIME, REALTIME_COARSE, TAI -> () -> ProcessClock.EPOCH + clock.now();
      case MONOTONIC, MONOTONIC_RAW, MONOTONIC_COARSE, BOOTTIME -> clock::now;
      case PROCESS_CPUTIME_ID -> clock::busy;
      case THREAD_CPUTIME_ID -> threadClock(process, 0);
      default -> {
        Errno.EINVAL.when(id >= 0 || (id & CLOCKFD) == CLOCKFD);
        int owner = ~(id >> CPUCLOCK_BITS);
        if ((id & CPUCLOCK_PERTHREAD) != 0) {
          yield threadClock(process, owner);
        }
        Errno.EINVAL.when(owner != 0 && owner != GuestProcess.PID);
        yield clock::busy;
      }
    };
  }

  static boolean countsCpuTime(int id) {
    return id < 0 || id == PROCESS_CPUTIME_ID || id == THREAD_CPUTIME_ID;
  }

  /** Fails for a clock on which {@code clock_nanosleep(2)} cannot wait. */
  static void requireSleepable(GuestProcess process, int id) {
    Errno.EOPNOTSUPP.when(id >= THREAD_CPUTIME_ID && id <= MONOTONIC_COARSE);
    int owner = ~(id >> CPUCLOCK_BITS);
    boolean isOwn = owner == 0 || owner == process.scheduler.current().tid();
    Errno.EINVAL.when(id < 0 && (id & CPUCLOCK_PERTHREAD) != 0 && isOwn);
  }

  private static LongSupplier threadClock(GuestProcess process, int tid) {
    LinuxThread thread = process.scheduler.withTid(tid).orElseThrow(Errno.EINVAL::failure);
    return () -> process.scheduler.cpuTime(thread);
  }
}
