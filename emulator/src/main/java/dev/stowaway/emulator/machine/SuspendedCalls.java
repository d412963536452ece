package dev.stowaway.emulator.machine;

import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.platform.Platform;
import dev.stowaway.support.thread.DaemonThreads;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * Lets a call from the guest into Java wait while the guest runs on. The call keeps its Java
 * thread, and another thread takes over the machine's loop. Exactly one thread runs at a time, and
 * a run that never suspends a call uses only its own.
 */
final class SuspendedCalls {
  /** The guest thread and the registers with which a suspended call resumes. */
  private record ResumePoint(int thread, long pc, long stackPointer) {}

  /** Unwinds a call that will never resume. It is an Error so that no handler catches it. */
  private static final class Abandoned extends Error {
    Abandoned() {
      super("the run has ended", null, false, false);
    }
  }

  /** A search suspends calls in every run, and starting a thread takes as long as many throws. */
  private static final Executor LOOP_THREADS =
      Executors.newCachedThreadPool(new DaemonThreads("stowaway-loop"));

  private final Runnable loop;
  private final Platform platform;
  private final Cpu cpu;
  private final Map<ResumePoint, CompletableFuture<Boolean>> suspended = new HashMap<>();
  private final Queue<CompletableFuture<Void>> otherLoops = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<Throwable> ending = new CompletableFuture<>();

  /** The loop throws when the run is over, and returns once {@link #resume} has succeeded. */
  SuspendedCalls(Runnable loop, Platform platform, Cpu cpu) {
    this.loop = loop;
    this.platform = platform;
    this.cpu = cpu;
  }

  /** Runs the loop, waits for the other threads to leave it, and throws what ended it. */
  RuntimeException run() {
    runLoop();
    Throwable cause = ending.join();
    otherLoops.forEach(CompletableFuture::join);
    if (cause instanceof Error error) {
      throw error;
    }
    throw cause instanceof RuntimeException unchecked ? unchecked : new CompletionException(cause);
  }

  /** Runs an interruption, and waits for {@link #resume} while another thread runs the loop. */
  void suspend(Runnable interruption) {
    ResumePoint point = here();
    interruption.run();
    CompletableFuture<Boolean> resumed = new CompletableFuture<>();
    suspended.put(point, resumed);
    otherLoops.removeIf(CompletableFuture::isDone);
    CompletableFuture<Void> left = new CompletableFuture<>();
    otherLoops.add(left);
    LOOP_THREADS.execute(
        () -> {
          runLoop();
          left.complete(null);
        });
    if (!resumed.join()) {
      throw new Abandoned();
    }
  }

  boolean hasCallOf(int thread) {
    return !suspended.isEmpty() && suspended.keySet().stream().anyMatch(at -> at.thread == thread);
  }

  /** Resumes the call that waits at this point, if any. The caller must then leave the loop. */
  boolean resume() {
    CompletableFuture<Boolean> resumed = suspended.isEmpty() ? null : suspended.remove(here());
    return resumed != null && resumed.complete(true);
  }

  private ResumePoint here() {
    return new ResumePoint(platform.threadId(), cpu.registers().pc(), cpu.stackPointer());
  }

  private void runLoop() {
    try {
      loop.run();
    } catch (Abandoned unwound) {
      // Another thread has ended the run.
    } catch (Throwable cause) {
      suspended.values().forEach(resumed -> resumed.complete(false));
      ending.complete(cause);
    }
  }
}
