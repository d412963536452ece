package dev.stowaway.simulator.check;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Spreads independent jobs over the host's cores. */
public final class Workers {
  private Workers() {}

  public static int cores() {
    return Runtime.getRuntime().availableProcessors();
  }

  /** The results in the order of the items. The first job to fail cancels those not yet begun. */
  public static <T, R> List<R> map(List<T> items, int jobs, Function<T, R> job) {
    return map(items, jobs, job, new CompletableFuture<>());
  }

  /** The same, but throws as soon as {@code alarm} fails, and leaves running jobs behind. */
  static <T, R> List<R> map(
      List<T> items, int jobs, Function<T, R> job, CompletableFuture<R> alarm) {
    ExecutorService pool = Executors.newFixedThreadPool(jobs);
    List<CompletableFuture<R>> futures =
        items.stream()
            .map(item -> CompletableFuture.supplyAsync(() -> job.apply(item), pool))
            .toList();
    try {
      return futures.stream()
          .map(each -> each.applyToEither(alarm, result -> result).join())
          .toList();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    } finally {
      futures.forEach(future -> future.cancel(false));
      pool.shutdown();
    }
  }
}
