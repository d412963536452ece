package dev.stowaway.simulator.explore.search;

import dev.stowaway.support.thread.DaemonThreads;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Computes a function on other threads, for the arguments that one thread is likely to ask for
 * next. That thread sees only the results that it asks for, so a wrong guess costs nothing but
 * time.
 */
final class Lookahead<K, R> implements AutoCloseable {
  /** For each job, how many results are kept in case they are asked for after all. */
  private static final int SPARE_RESULTS = 8;

  private static final int SECONDS_TO_END = 10;

  private final Function<K, R> function;
  private final int jobs;
  private final ThreadPoolExecutor pool;

  /** The oldest first. */
  private final Map<K, Task> tasks = new LinkedHashMap<>();

  private final class Task implements Runnable {
    final K argument;
    final CompletableFuture<R> result = new CompletableFuture<>();

    Task(K argument) {
      this.argument = argument;
    }

    @Override
    public void run() {
      result.completeAsync(() -> function.apply(argument), Runnable::run);
    }
  }

  Lookahead(Function<K, R> function, int jobs) {
    this.function = function;
    this.jobs = jobs;
    pool =
        new ThreadPoolExecutor(
            jobs,
            jobs,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DaemonThreads("stowaway-lookahead"));
  }

  /** How many guesses keep the threads busy. */
  int depth() {
    return jobs == 1 ? 0 : 2 * jobs + 1;
  }

  /** Replaces the guesses that have not been begun. The likeliest comes first. */
  void expect(List<K> arguments) {
    List<Runnable> waiting = new ArrayList<>();
    pool.getQueue().drainTo(waiting);
    tasks.values().removeAll(waiting);
    var oldest = tasks.keySet().iterator();
    while (tasks.size() > (long) SPARE_RESULTS * jobs && oldest.hasNext()) {
      if (!arguments.contains(oldest.next())) {
        oldest.remove();
      }
    }
    for (K argument : arguments) {
      if (!tasks.containsKey(argument)) {
        Task task = new Task(argument);
        tasks.put(argument, task);
        pool.execute(task);
      }
    }
  }

  /** Returns or throws what the function does. It never waits for work on another argument. */
  R get(K argument) {
    Task task = tasks.remove(argument);
    if (task == null || pool.remove(task)) {
      return function.apply(argument);
    }
    try {
      return task.result.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** Waits for the work that has begun, but not for a user's scheme that never returns. */
  @Override
  public void close() {
    pool.getQueue().clear();
    pool.shutdown();
    try {
      pool.awaitTermination(SECONDS_TO_END, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
