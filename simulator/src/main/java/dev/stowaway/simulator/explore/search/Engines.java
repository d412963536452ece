package dev.stowaway.simulator.explore.search;

import dev.stowaway.emulator.machine.Machine;
import dev.stowaway.emulator.machine.WarmStart;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** Lends a warm engine to each of the runs that are made at one time. */
final class Engines implements AutoCloseable {
  private final Deque<WarmStart> idle = new ArrayDeque<>();
  private final Map<WarmStart, Machine> running = new HashMap<>();
  private boolean closed;

  <R> R lend(Function<Machine.Loader, R> run) {
    WarmStart engine = take();
    try {
      return run.apply(
          (program, image, config, events) ->
              track(engine, engine.load(program, image, config, events)));
    } finally {
      giveBack(engine);
    }
  }

  /** Ends the runs that are still going. Each frees its own engine. */
  @Override
  public synchronized void close() {
    closed = true;
    running.values().forEach(Machine::stop);
    idle.forEach(WarmStart::close);
    idle.clear();
  }

  private synchronized WarmStart take() {
    return idle.isEmpty() ? new WarmStart() : idle.pop();
  }

  private synchronized Machine track(WarmStart engine, Machine machine) {
    running.put(engine, machine);
    if (closed) {
      machine.stop();
    }
    return machine;
  }

  private synchronized void giveBack(WarmStart engine) {
    running.remove(engine);
    if (closed) {
      engine.close();
    } else {
      idle.push(engine);
    }
  }
}
