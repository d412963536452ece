package dev.stowaway.emulator.breaker;

import dev.stowaway.abi.event.EventSink;
import java.util.Collection;

/** Decides which threads are told of work that any thread may do. */
public interface HandOver {
  /** Makes the hand-over of one run. */
  @FunctionalInterface
  interface Factory {
    HandOver handOver(EventSink events);
  }

  /** Called when work has been queued for the given bits. */
  void announce(int bits, Collection<Breaker> threads);

  /** Called when a thread is new or its mask has changed. */
  void reconsider(Breaker thread);

  /** Called when a thread gets the CPU. */
  default void enter(Breaker thread) {}

  /** Called when a thread leaves the CPU, whether or not another one gets it. */
  default void leave(Breaker thread) {}

  /** The bits that no thread holds. They wake a waiting thread if none can run. */
  default int held() {
    return 0;
  }

  /** Called when a thread takes some work, which no other thread may then do. */
  default void claim(Breaker thread, Work work) {
    thread.dequeue(work);
  }
}
