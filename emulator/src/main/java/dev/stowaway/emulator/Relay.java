package dev.stowaway.emulator;

import dev.stowaway.emulator.cpu.Cpu;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Passes the machine's loop from one Java thread to another, so that straight-line Java code can
 * wait in mid-call. Exactly one thread runs at a time, and a run that never parks uses no other.
 * Internal.
 */
public final class Relay {
  /** Where a guest thread stands while its call waits. */
  public record Place(int thread, long pc, long stackPointer) {
    public static Place of(int thread, Cpu cpu) {
      return new Place(thread, cpu.registers().pc(), cpu.stackPointer());
    }
  }

  /** Unwinds a call that will never go on. It is an error, so that no handler takes it. */
  private static final class Abandoned extends Error {
    private static final long serialVersionUID = 1;

    Abandoned() {
      super("the run has ended", null, false, false);
    }
  }

  private final Runnable loop;
  private final Map<Place, CompletableFuture<Boolean>> parked = new HashMap<>();
  private final List<Thread> helpers = new ArrayList<>();
  private final CompletableFuture<Throwable> ending = new CompletableFuture<>();

  /** The loop throws when the run is over, and returns once {@link #resume} has succeeded. */
  Relay(Runnable loop) {
    this.loop = loop;
  }

  /** Throws what ended the loop, when all other threads are gone. */
  RuntimeException run() {
    carry();
    Throwable cause = ending.join();
    joinHelpers();
    if (cause instanceof Error error) {
      throw error;
    }
    throw cause instanceof RuntimeException unchecked ? unchecked : new CompletionException(cause);
  }

  /** Waits for {@link #resume}, while a new thread carries on with the loop. */
  public void park(Place place) {
    CompletableFuture<Boolean> goesOn = new CompletableFuture<>();
    parked.put(place, goesOn);
    Thread helper = new Thread(this::carry, "stowaway-relay");
    helpers.removeIf(earlier -> !earlier.isAlive());
    helpers.add(helper);
    helper.start();
    if (!goesOn.join()) {
      throw new Abandoned();
    }
  }

  boolean hasParked() {
    return !parked.isEmpty();
  }

  /** Hands the machine to the call that waits at a place, if any. The caller must then let go. */
  boolean resume(Place place) {
    CompletableFuture<Boolean> goesOn = parked.remove(place);
    return goesOn != null && goesOn.complete(true);
  }

  private void carry() {
    try {
      loop.run();
    } catch (Abandoned unwound) {
      // Another thread has ended the run.
    } catch (Throwable cause) {
      parked.values().forEach(goesOn -> goesOn.complete(false));
      ending.complete(cause);
    }
  }

  private void joinHelpers() {
    try {
      for (Thread helper : helpers) {
        helper.join();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
