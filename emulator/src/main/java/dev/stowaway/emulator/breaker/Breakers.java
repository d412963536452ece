package dev.stowaway.emulator.breaker;

import static dev.stowaway.abi.event.BreakerEvent.NO_THREAD;

import dev.stowaway.abi.event.BreakerEvent;
import dev.stowaway.abi.event.BreakerEvent.MaskLevel;
import dev.stowaway.abi.event.BreakerEvent.WorkKind;
import dev.stowaway.abi.event.EventSink;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The breaker words of a process, and the queues of work that their bits stand for. */
public final class Breakers {
  private static final int MAIN_THREAD = 1;

  /** The most work that one queue may hold. */
  private static final int QUEUE_LIMIT = 1 << 16;

  private final EventSink events;
  private final Map<Integer, Breaker> threads = new TreeMap<>();
  private final Map<WorkKind, WorkQueue> shared = new EnumMap<>(WorkKind.class);
  private final Map<Integer, Work.Callback> signalHandlers = new HashMap<>();
  private final HandOver handOver;

  /** The thread that has the CPU, or had it last. */
  private Breaker current;

  private boolean idle;
  private int posted;
  private int version;
  private boolean tracing;

  /** Starts with the threads that exist already, one of which is running. */
  public Breakers(Collection<Integer> existing, int running, HandOver handOver, EventSink events) {
    this.events = events;
    this.handOver = handOver;
    Stream.of(WorkKind.SIGNAL, WorkKind.PENDING_CALL, WorkKind.COLLECTION)
        .forEach(kind -> shared.put(kind, new WorkQueue()));
    existing.forEach(this::started);
    current = of(running);
    handOver.enter(current);
  }

  public Breaker current() {
    return current;
  }

  /** How much work has been posted, which is also the number of the newest. */
  public int posted() {
    return posted;
  }

  /** Posts an interrupt or a yield. Returns false if the thread is gone or its queue is full. */
  public boolean postTo(int thread, WorkKind kind, Work.Callback callback) {
    Breaker target = threads.get(thread);
    if (target == null || !enqueue(target.queue(kind), kind, thread, callback)) {
      return false;
    }
    target.set(target.accepted(Breaker.bit(kind)));
    return true;
  }

  /** Posts a pending call or a collection for any thread. Returns false if the queue is full. */
  public boolean post(WorkKind kind, Work.Callback callback) {
    if (!enqueue(current.queue(kind), kind, NO_THREAD, callback)) {
      return false;
    }
    handOver.announce(Breaker.bit(kind), threads.values());
    return true;
  }

  /** Turns a signal into work for the main thread. A null function undoes that. */
  public void handleSignal(int number, Work.Callback handler) {
    signalHandlers.compute(number, (key, old) -> handler.function() == 0 ? null : handler);
  }

  /** Posts a signal as work if {@link #handleSignal} asked for that, and returns whether. */
  public boolean signal(int number) {
    Work.Callback handler = signalHandlers.get(number);
    if (handler != null) {
      postTo(MAIN_THREAD, WorkKind.SIGNAL, handler);
    }
    return handler != null;
  }

  /** Sets the running thread's mask, and updates its bits to match. */
  public void setMask(MaskLevel level) {
    current.mask = level;
    current.clear(Breaker.ONE_THREAD_BITS);
    current.set(current.accepted(ownBits(current)));
    handOver.reconsider(current);
  }

  /** Puts a new instrumentation version into every word. */
  public void setTracing(boolean on) {
    tracing = on;
    version++;
    threads.values().forEach(thread -> thread.setVersion(version));
  }

  /**
   * The slow path of the running thread's poll. It clears the bits that have no queued work.
   *
   * @return the first work that {@code possible} accepts, which stays queued until it is claimed
   */
  public Optional<Work> find(LongSupplier pc, Predicate<Work> possible) {
    if (current.noticeVersion()) {
      current.tracing = tracing;
      events.accept(new BreakerEvent.VersionNoticed(version, tracing, pc.getAsLong()));
    }
    current.clear(~current.accepted(current.bits()));
    return Stream.of(WorkKind.values())
        .filter(kind -> (current.bits() & Breaker.bit(kind)) != 0)
        .flatMap(kind -> current.queue(kind).next(current.mask).stream())
        .filter(possible)
        .findFirst();
  }

  /** Gives work that {@link #find} has just found to the running thread. */
  public void claim(Work work) {
    handOver.claim(current, work);
    // The same bit covers any work that is left, which this thread's mask may not allow.
    int bit = current.clear(Breaker.bit(work.kind()));
    if ((bit & Breaker.ANY_THREAD_BITS) == 0) {
      current.set(current.accepted(bit));
    } else if (current.queue(work.kind()).size() > 0) {
      handOver.announce(bit, threads.values());
    }
  }

  /** Whether a thread that waits has a reason to poll. */
  public boolean alerts(int thread) {
    Breaker breaker = of(thread);
    return breaker.accepted(breaker.bits() | (idle ? handOver.held() : 0)) != 0;
  }

  public void started(int thread) {
    Breaker breaker = new Breaker(thread, shared);
    breaker.setVersion(version);
    threads.put(thread, breaker);
    handOver.reconsider(breaker);
  }

  /** Removes the running thread, and drops the work that only it could do. */
  public void exited() {
    threads.remove(current.thread());
    Stream.of(WorkKind.values())
        .filter(kind -> (ownBits(current) & Breaker.bit(kind)) != 0)
        .flatMap(kind -> current.queue(kind).all())
        .forEach(work -> events.accept(new BreakerEvent.WorkDropped(work.number())));
  }

  /** Records which thread has the CPU, or NO_THREAD, and returns whether that is a change. */
  public boolean running(int thread) {
    if (thread == (idle ? NO_THREAD : current.thread())) {
      return false;
    }
    if (!idle) {
      handOver.leave(current);
    }
    idle = thread == NO_THREAD;
    if (!idle) {
      current = of(thread);
      handOver.enter(current);
    }
    return true;
  }

  private boolean enqueue(WorkQueue queue, WorkKind kind, int target, Work.Callback callback) {
    boolean merges = kind == WorkKind.COLLECTION || kind == WorkKind.YIELD;
    if (queue.size() >= (merges ? 1 : QUEUE_LIMIT)) {
      return merges;
    }
    queue.add(new Work(++posted, kind, callback));
    events.accept(new BreakerEvent.WorkPosted(posted, kind, target, callback.raising()));
    return true;
  }

  private static int ownBits(Breaker thread) {
    int signal = thread.thread() == MAIN_THREAD ? 0 : Breaker.bit(WorkKind.SIGNAL);
    return Breaker.ONE_THREAD_BITS & ~signal;
  }

  private Breaker of(int thread) {
    return Objects.requireNonNull(threads.get(thread));
  }
}
