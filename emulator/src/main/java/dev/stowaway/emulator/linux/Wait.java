package dev.stowaway.emulator.linux;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * A system call that has blocked. It ends when it is ready, at its deadline, or for a signal.
 *
 * @param waitsFor completes the sentence "the thread waits for"
 * @param finish the rest of the call, which runs when the thread is back on the CPU
 */
record Wait(
    Supplier<String> waitsFor,
    long deadline,
    BooleanSupplier ready,
    ToLongFunction<Ending> finish) {

  enum Ending {
    READY,
    TIMEOUT,
    SIGNAL
  }

  /** Why the wait ends, if it ends now. */
  Ending ending(long now) {
    if (ready.getAsBoolean()) {
      return Ending.READY;
    }
    return deadline <= now ? Ending.TIMEOUT : Ending.SIGNAL;
  }
}
