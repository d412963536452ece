package dev.stowaway.emulator.machine;

import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.unicorn.Engine;
import dev.stowaway.support.thread.DaemonThreads;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Ends a run from outside: when its time is up, or when asked to. */
final class Watchdog {
  private static final long RETRY_MILLIS = 10;

  /** One thread serves all runs. It starts with the first timeout. */
  private static final class Timer {
    static final ScheduledThreadPoolExecutor INSTANCE =
        new ScheduledThreadPoolExecutor(1, new DaemonThreads("stowaway-watchdog"));

    static {
      INSTANCE.setRemoveOnCancelPolicy(true);
    }
  }

  private final Engine engine;
  private final Optional<Duration> timeout;
  private volatile @Nullable String reason;
  private boolean finished;
  private @Nullable Future<?> alarm;

  Watchdog(Engine engine, Optional<Duration> timeout) {
    this.engine = engine;
    this.timeout = timeout;
  }

  synchronized void start() {
    if (timeout.isPresent() && reason == null) {
      BigDecimal seconds = BigDecimal.valueOf(timeout.get().toMillis(), 3).stripTrailingZeros();
      stopAfter(
          timeout.get(),
          "the guest was still running at the timeout of "
              + seconds.toPlainString()
              + " s; raise --timeout");
    }
  }

  synchronized void stop(String message) {
    if (reason == null) {
      reason = message;
      stopAfter(Duration.ZERO, message);
    }
  }

  /** Ends the run if it is to stop. The running thread calls this as often as it can. */
  void check() {
    String message = reason;
    if (message != null) {
      throw RunEnded.atLimit(message);
    }
  }

  /** Stops watching. The watchdog never touches the engine after this. */
  synchronized void finish() {
    finished = true;
    cancelAlarm();
  }

  private synchronized void stopAfter(Duration delay, String message) {
    cancelAlarm();
    if (!finished) {
      // The engine forgets a request that comes between two runs, so keep asking.
      alarm =
          Timer.INSTANCE.scheduleWithFixedDelay(
              () -> ring(message),
              TimeUnit.MILLISECONDS.convert(delay),
              RETRY_MILLIS,
              TimeUnit.MILLISECONDS);
    }
  }

  private synchronized void ring(String message) {
    if (!finished) {
      reason = message;
      engine.stop();
    }
  }

  private void cancelAlarm() {
    if (alarm != null) {
      alarm.cancel(false);
    }
  }
}
