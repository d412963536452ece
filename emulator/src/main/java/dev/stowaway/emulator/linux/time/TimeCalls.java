package dev.stowaway.emulator.linux.time;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.linux.process.SignalInfo;
import dev.stowaway.emulator.linux.process.Wait;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Clocks, sleeping and interval timers, all on virtual time. */
public final class TimeCalls implements SystemCall.Group {
  private static final int TIMER_ABSTIME = 1;
  private static final int RUSAGE_SELF = 0;
  private static final int RUSAGE_CHILDREN = -1;
  private static final int RUSAGE_THREAD = 1;
  private static final int TIMEZONE_SIZE = 8;
  private static final int ITIMER_REAL = 0;
  private static final int RUSAGE_WORDS = 18;
  private static final int TMS_WORDS = 4;

  /** SIGALRM, SIGVTALRM and SIGPROF, by the number of the interval timer. */
  private static final int[] TIMER_SIGNALS = {14, 26, 27};

  private final GuestProcess process;
  private final ProcessClock clock;
  private final Consumer<SignalInfo> sendSignal;
  private final Map<Integer, ProcessClock.Timer> timers = new HashMap<>();

  public TimeCalls(GuestProcess process, Consumer<SignalInfo> sendSignal) {
    this.process = process;
    this.clock = process.clock;
    this.sendSignal = sendSignal;
  }

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "clock_gettime" -> this::getTime;
      case "clock_getres" -> this::resolution;
      case "gettimeofday" -> this::timeOfDay;
      case "time" -> this::seconds;
      case "times" -> this::times;
      case "getrusage" -> this::usage;
      case "nanosleep" -> a -> sleep(Timespec.read(process, a.get(0), 1), a.get(1));
      case "clock_nanosleep" -> this::sleepOnClock;
      case "alarm" -> this::alarm;
      case "getitimer" -> a -> writeTimer(a.get(1), timer(a.getInt(0)));
      case "setitimer" -> this::setTimer;
      default -> null;
    };
  }

  private long read(int id) {
    process.noteClockRead();
    return Clocks.find(process, id).getAsLong();
  }

  private long getTime(Arguments a) {
    long time = read(a.getInt(0));
    Errno.EFAULT.when(a.get(1) == 0);
    return Timespec.write(process, a.get(1), time, 1);
  }

  private long resolution(Arguments a) {
    Clocks.find(process, a.getInt(0));
    return Timespec.write(process, a.get(1), 1, 1);
  }

  private long timeOfDay(Arguments a) {
    if (a.get(1) != 0) {
      process.memory.writeBytes(a.get(1), new byte[TIMEZONE_SIZE]);
    }
    return Timespec.write(process, a.get(0), read(Clocks.REALTIME), ProcessClock.MICROSECOND);
  }

  private long seconds(Arguments a) {
    long seconds = read(Clocks.REALTIME) / ProcessClock.SECOND;
    if (a.get(0) != 0) {
      process.setWord(a.get(0), 0, seconds);
    }
    return seconds;
  }

  private long times(Arguments a) {
    process.noteClockRead();
    long tick = ProcessClock.SECOND / ProcessClock.TICKS_PER_SECOND;
    if (a.get(0) != 0) {
      process.memory.writeBytes(a.get(0), new byte[TMS_WORDS * process.wordSize]);
      process.setWord(a.get(0), 0, clock.busy() / tick);
    }
    return clock.now() / tick;
  }

  private long usage(Arguments a) {
    process.noteClockRead();
    long time =
        switch (a.getInt(0)) {
          case RUSAGE_SELF -> clock.busy();
          case RUSAGE_THREAD -> process.scheduler.cpuTime(process.scheduler.current());
          case RUSAGE_CHILDREN -> 0;
          default -> throw Errno.EINVAL.failure();
        };
    process.memory.writeBytes(a.get(1), new byte[RUSAGE_WORDS * process.wordSize]);
    return Timespec.write(process, a.get(1), time, ProcessClock.MICROSECOND);
  }

  private long sleepOnClock(Arguments a) {
    int id = a.getInt(0);
    LongSupplier time = Clocks.find(process, id);
    Clocks.requireSleepable(process, id);
    // Linux looks at no other flag.
    boolean absolute = (a.getInt(1) & TIMER_ABSTIME) != 0;
    long duration = Timespec.read(process, a.get(2), 1) - (absolute ? time.getAsLong() : 0);
    long remainder = absolute ? 0 : a.get(3);
    return Clocks.countsCpuTime(id)
        ? sleep(time, duration, ProcessClock.NEVER, remainder)
        : sleep(duration, remainder);
  }

  private long sleep(long duration, long remainder) {
    return sleep(clock::now, duration, clock.after(duration), remainder);
  }

  /** A sleep on a CPU clock has no deadline: it ends only if other threads run for long enough. */
  private long sleep(LongSupplier time, long duration, long deadline, long remainder) {
    long start = time.getAsLong();
    return process.scheduler.block(
        new Wait(
            () -> "an endless sleep to end",
            deadline,
            () -> time.getAsLong() - start >= duration,
            ending -> {
              if (ending != Wait.Ending.SIGNAL) {
                return 0;
              }
              Timespec.write(process, remainder, duration - (time.getAsLong() - start), 1);
              return Errno.EINTR.result();
            }));
  }

  private ProcessClock.Timer timer(int which) {
    Errno.EINVAL.when(which < 0 || which >= TIMER_SIGNALS.length);
    Runnable send = () -> sendSignal.accept(SignalInfo.fromKernel(TIMER_SIGNALS[which]));
    return timers.computeIfAbsent(
        which, unused -> which == ITIMER_REAL ? clock.newTimer(send) : clock.newCpuTimer(send));
  }

  private long alarm(Arguments a) {
    ProcessClock.Timer timer = timer(ITIMER_REAL);
    long left = timer.left();
    timer.expireAfter(Integer.toUnsignedLong(a.getInt(0)) * ProcessClock.SECOND);
    timer.interval = 0;
    return left == 0 ? 0 : Math.max(1, (left + ProcessClock.SECOND / 2) / ProcessClock.SECOND);
  }

  private long writeTimer(long address, ProcessClock.Timer timer) {
    // Less than a microsecond must not read as disarmed.
    long left = timer.left() == 0 ? 0 : Math.max(timer.left(), ProcessClock.MICROSECOND);
    return new Timespec.Setting(timer.interval, left)
        .write(process, address, ProcessClock.MICROSECOND);
  }

  private long setTimer(Arguments a) {
    ProcessClock.Timer timer = timer(a.getInt(0));
    var setting =
        a.get(1) == 0
            ? new Timespec.Setting(0, 0)
            : Timespec.Setting.read(process, a.get(1), ProcessClock.MICROSECOND);
    if (a.get(2) != 0) {
      writeTimer(a.get(2), timer);
    }
    timer.expireAfter(setting.value());
    timer.interval = setting.interval();
    return 0;
  }
}
