package dev.stowaway.emulator.machine;

import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.unicorn.Engine;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Ends a run from outside: when its time is up, or when asked to. */
final class Watchdog {
  private static final long RETRY_MILLIS = 10;

  private final Engine engine;
  private final Optional<Duration> timeout;
  private volatile @Nullable String reason;
  private boolean finished;

  Watchdog(Engine engine, Optional<Duration> timeout) {
    this.engine = engine;
    this.timeout = timeout;
  }

  void start() {
    if (timeout.isPresent()) {
      BigDecimal seconds = BigDecimal.valueOf(timeout.get().toMillis(), 3).stripTrailingZeros();
      stopAfter(
          timeout.get(),
          "the guest was still running at the timeout of "
              + seconds.toPlainString()
              + " s; raise --timeout");
    }
  }

  void stop(String message) {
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
    notifyAll();
  }

  private void stopAfter(Duration delay, String message) {
    Thread thread = new Thread(() -> watch(delay, message), "stowaway-watchdog");
    thread.setDaemon(true);
    thread.start();
  }

  private synchronized void watch(Duration delay, String message) {
    long start = System.nanoTime();
    try {
      while (!finished) {
        long left = TimeUnit.NANOSECONDS.convert(delay) - (System.nanoTime() - start);
        if (left <= 0) {
          reason = message;
          // The engine forgets a request that comes between two runs, so keep asking.
          engine.stop();
        }
        wait(Math.max(RETRY_MILLIS, TimeUnit.NANOSECONDS.toMillis(left)));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
