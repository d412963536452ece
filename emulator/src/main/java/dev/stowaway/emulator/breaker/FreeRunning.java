package dev.stowaway.emulator.breaker;

import java.util.Collection;

/**
 * As without a global lock: every thread that could do the work gets its bit. The first to poll
 * claims the work, and the others find nothing behind the bit and clear it.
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
