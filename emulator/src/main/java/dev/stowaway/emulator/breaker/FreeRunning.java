package dev.stowaway.emulator.breaker;

import java.util.Collection;

/**
 * Models a runtime with no global lock: every thread that could do the work gets its bit. The first
 * to poll claims the work, and the others find the queue empty and clear the bit.
 */
public class FreeRunning implements HandOver {
  @Override
  public void announce(int bits, Collection<Breaker> threads) {
    threads.forEach(thread -> thread.set(thread.accepted(bits)));
  }

  @Override
  public void reconsider(Breaker thread) {
    thread.clear(Breaker.ANY_THREAD_BITS);
    thread.set(thread.accepted(Breaker.ANY_THREAD_BITS));
  }
}
