package dev.stowaway.emulator.breaker;

import dev.stowaway.abi.event.EventSink;
import java.util.Collection;

/** How the bits for any thread reach a thread that can do their work. */
public interface HandOver {
  /** Makes the hand-over of one run. */
  @FunctionalInterface
  interface Factory {
    HandOver handOver(EventSink events);
  }

  /** There is queued work behind some bits. */
  void announce(int bits, Collection<Breaker> threads);

  /** A thread is new, or its mask has changed. */
  void reconsider(Breaker thread);

  /** A thread is on the CPU from now on. */
  default void enter(Breaker thread) {}

  /** A thread has left the CPU, for another or for none. */
  default void leave(Breaker thread) {}

  /** The bits that no thread has, and that should wake one if none can run. */
  default int held() {
    return 0;
  }

  /** A thread is about to do some work, which no other may do. */
  default void claim(Breaker thread, Work work) {
    thread.dequeue(work);
  }
}
