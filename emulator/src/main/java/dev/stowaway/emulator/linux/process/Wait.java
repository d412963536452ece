package dev.stowaway.emulator.linux.process;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * A system call that has blocked. It ends when it is ready, at its deadline, or for a signal.
 *
 * @param waitsFor completes the sentence "the thread waits for"
 * @param finish the rest of the call, which runs when the thread is back on the CPU
 */
public record Wait(
    Supplier<String> waitsFor,
    long deadline,
    BooleanSupplier ready,
    ToLongFunction<Ending> finish) {

  /** Why a wait ends. */
  public enum Ending {
    READY,
    TIMEOUT,
    SIGNAL
  }

  /** Why the wait would end now. {@code SIGNAL} means that nothing else could end it yet. */
  public Ending ending(long now) {
    if (ready.getAsBoolean()) {
      return Ending.READY;
    }
    return deadline <= now ? Ending.TIMEOUT : Ending.SIGNAL;
  }
}
