package dev.stowaway.simulator.interrupt;

import dev.stowaway.abi.event.BreakerEvent;
import dev.stowaway.abi.event.BreakerEvent.Obstacle;
import dev.stowaway.abi.event.BreakerEvent.PollPoint;
import dev.stowaway.abi.event.BreakerEvent.WorkKind;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.emulator.breaker.Breaker;
import dev.stowaway.emulator.breaker.Breakers;
import dev.stowaway.emulator.breaker.Work;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * A poll, in two steps between which other threads may run: the test of the word, and the claim of
 * each callback.
 */
final class Polls {
  final List<PollListener> listeners = new ArrayList<>();

  private final Breakers breakers;
  private final EventSink events;
  private final Function<Work, Optional<Obstacle>> obstacles;
  private final LongSupplier site;
  private final Runnable yieldCpu;

  /** The last obstacle reported for pending work, so that a loop of polls reports it once. */
  private final Map<Integer, Obstacle> reported = new HashMap<>();

  Polls(
      Breakers breakers,
      EventSink events,
      Function<Work, Optional<Obstacle>> obstacles,
      LongSupplier site,
      Runnable yieldCpu) {
    this.breakers = breakers;
    this.events = events;
    this.obstacles = obstacles;
    this.site = site;
    this.yieldCpu = yieldCpu;
  }

  /** Returns whether the running thread has a callback to run. */
  boolean test(PollPoint point) {
    listeners.forEach(listener -> listener.reached(point));
    Breaker breaker = breakers.current();
    boolean found = nextCallback(point).isPresent();
    if (breaker.isTracing() && events.listening()) {
      events.accept(new BreakerEvent.Polled(point, site.getAsLong()));
    }
    return found;
  }

  /** Gives the running thread its next callback, if no other thread has been faster. */
  Optional<Work> claim(PollPoint point) {
    Optional<Work> work = nextCallback(point);
    work.ifPresent(found -> start(found, point));
    return work;
  }

  private Optional<Work> nextCallback(PollPoint point) {
    while (!breakers.current().isQuiet()) {
      Optional<Work> work = breakers.find(this::site, this::isPossible);
      if (work.isEmpty()) {
        break;
      } else if (work.get().kind() != WorkKind.YIELD) {
        return work;
      }
      start(work.get(), point);
      yieldCpu.run();
    }
    listeners.forEach(PollListener::passed);
    return Optional.empty();
  }

  private void start(Work work, PollPoint point) {
    reported.remove(work.number());
    breakers.claim(work);
    events.accept(new BreakerEvent.WorkStarted(work.number(), work.kind(), point, site()));
  }

  private boolean isPossible(Work work) {
    Optional<Obstacle> obstacle =
        work.callback().raising() ? obstacles.apply(work) : Optional.empty();
    if (obstacle.isPresent()) {
      listeners.forEach(listener -> listener.delayed(work));
      if (reported.put(work.number(), obstacle.get()) != obstacle.get()) {
        events.accept(new BreakerEvent.WorkDelayed(work.number(), obstacle.get(), site()));
      }
    }
    return obstacle.isEmpty();
  }

  private long site() {
    return events.listening() ? site.getAsLong() : 0;
  }
}
