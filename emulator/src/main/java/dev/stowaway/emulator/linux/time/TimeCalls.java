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
import org.jspecify.annotations.Nullable;

/** Clocks, sleeping and interval timers, all on virtual time. */
public final class TimeCalls implements SystemCall.Group {
  private static final int CLOCK_REALTIME = 0;
  private static final int CLOCK_PROCESS_CPUTIME_ID = 2;
  private static final int CLOCK_THREAD_CPUTIME_ID = 3;
  private static final int CLOCK_REALTIME_COARSE = 5;
  private static final int CLOCK_TAI = 11;
  private static final int TIMER_ABSTIME = 1;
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
      case "clock_gettime" -> a -> Timespec.write(process, a.get(1), time(a.getInt(0)), 1);
      case "clock_getres" -> a -> Timespec.write(process, a.get(1), 1, 1);
      case "gettimeofday" ->
          a -> Timespec.write(process, a.get(0), time(CLOCK_REALTIME), ProcessClock.MICROSECOND);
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

  private long time(int id) {
    Errno.EINVAL.when(id > CLOCK_TAI);
    return switch (id) {
      case CLOCK_REALTIME, CLOCK_REALTIME_COARSE, CLOCK_TAI -> ProcessClock.EPOCH + clock.now();
      case CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID -> clock.busy();
      // A negative id is the CPU clock of a given process or thread.
      default -> id < 0 ? clock.busy() : clock.now();
    };
  }

  private long seconds(Arguments a) {
    long seconds = time(CLOCK_REALTIME) / ProcessClock.SECOND;
    if (a.get(0) != 0) {
      process.setWord(a.get(0), 0, seconds);
    }
    return seconds;
  }

  private long times(Arguments a) {
    long tick = ProcessClock.SECOND / ProcessClock.TICKS_PER_SECOND;
    if (a.get(0) != 0) {
      process.memory.writeBytes(a.get(0), new byte[TMS_WORDS * process.wordSize]);
      process.setWord(a.get(0), 0, clock.busy() / tick);
    }
    return clock.now() / tick;
  }

  private long usage(Arguments a) {
    process.memory.writeBytes(a.get(1), new byte[RUSAGE_WORDS * process.wordSize]);
    return Timespec.write(process, a.get(1), clock.busy(), ProcessClock.MICROSECOND);
  }

  private long sleepOnClock(Arguments a) {
    long now = time(a.getInt(0));
    long request = Timespec.read(process, a.get(2), 1);
    return (a.getInt(1) & TIMER_ABSTIME) != 0 ? sleep(request - now, 0) : sleep(request, a.get(3));
  }

  private long sleep(long duration, long remainder) {
    long start = clock.now();
    return process.scheduler.block(
        new Wait(
            () -> "an endless sleep to end",
            clock.after(duration),
            () -> false,
            ending -> {
              if (ending == Wait.Ending.TIMEOUT) {
                return 0;
              }
              Timespec.write(process, remainder, duration - (clock.now() - start), 1);
              return Errno.EINTR.result();
            }));
  }

  private ProcessClock.Timer timer(int which) {
    Errno.EINVAL.when(which < 0 || which >= TIMER_SIGNALS.length);
    SignalInfo info = SignalInfo.fromKernel(TIMER_SIGNALS[which]);
    return timers.computeIfAbsent(which, unused -> clock.newTimer(() -> sendSignal.accept(info)));
  }

  private long left(ProcessClock.Timer timer) {
    return timer.deadline == ProcessClock.NEVER ? 0 : timer.deadline - clock.now();
  }

  private void arm(ProcessClock.Timer timer, long delay, long interval) {
    timer.deadline = delay == 0 ? ProcessClock.NEVER : clock.after(delay);
    timer.interval = interval;
  }

  private long alarm(Arguments a) {
    ProcessClock.Timer timer = timer(ITIMER_REAL);
    long left = left(timer);
    arm(timer, Integer.toUnsignedLong(a.getInt(0)) * ProcessClock.SECOND, 0);
    return left == 0 ? 0 : Math.max(1, (left + ProcessClock.SECOND / 2) / ProcessClock.SECOND);
  }

  private long writeTimer(long address, ProcessClock.Timer timer) {
    if (address != 0) {
      Timespec.write(process, address, timer.interval, ProcessClock.MICROSECOND);
      Timespec.write(
          process, address + 2L * process.wordSize, left(timer), ProcessClock.MICROSECOND);
    }
    return 0;
  }

  private long setTimer(Arguments a) {
    ProcessClock.Timer timer = timer(a.getInt(0));
    long interval = Timespec.read(process, a.get(1), ProcessClock.MICROSECOND);
    long delay = Timespec.read(process, a.get(1) + 2L * process.wordSize, ProcessClock.MICROSECOND);
    writeTimer(a.get(2), timer);
    arm(timer, delay, interval);
    return 0;
  }
}
