package dev.stowaway.emulator.breaker;

import static dev.stowaway.abi.event.BreakerEvent.NO_THREAD;

import dev.stowaway.abi.event.BreakerEvent.BitsMoved;
import dev.stowaway.abi.event.EventSink;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * Models a global interpreter lock: only the running thread has the bits, and a switch passes them
 * on. The machine holds them while no thread runs, or the one that does has masked their work.
 */
public class OneRunner implements HandOver {
  private final EventSink events;
  private @Nullable Breaker runner;
  private int held;

  public OneRunner(EventSink events) {
    this.events = events;
  }

  @Override
  public void announce(int bits, Collection<Breaker> threads) {
    held |= bits;
    if (runner != null) {
      give(runner);
    }
  }

  @Override
  public void reconsider(Breaker thread) {
    if (thread == runner) {
      int masked = thread.bits() & ~thread.accepted(Breaker.ANY_THREAD_BITS);
      take(thread, masked);
      report(give(thread), NO_THREAD, thread.thread());
    }
  }

  @Override
  public void enter(Breaker thread) {
    runner = thread;
    report(give(thread), NO_THREAD, thread.thread());
  }

  @Override
  public void leave(Breaker thread) {
    runner = null;
    take(thread, thread.bits());
  }

  @Override
  public int held() {
    return held;
  }

  private int give(Breaker thread) {
    int bits = thread.accepted(held);
    held &= ~bits;
    thread.set(bits);
    return bits;
  }

  private void take(Breaker thread, int bits) {
    int taken = thread.clear(bits & Breaker.ANY_THREAD_BITS);
    held |= taken;
    report(taken, thread.thread(), NO_THREAD);
  }

  private void report(int bits, int from, int to) {
    if (bits != 0 && events.listening()) {
      events.accept(new BitsMoved(from, to));
    }
  }
}
