package dev.stowaway.unwinder.builtin;

import dev.stowaway.unwinder.scheme.Frame;
import dev.stowaway.unwinder.scheme.Port;
import java.util.function.LongPredicate;

/**
 * In the nearest word of the frame above. That function is suspended, but the word may be an
 * argument, or a variable that it has passed by reference.
 */
final class CallerFrame extends StackScheme {
  @Override
  public void stash(Port port, Frame frame, long record) {
    Chain.push(port, frame.cfa(), record);
  }

  /** The caller may have saved a register in that word, or its own return address. */
  @Override
  public long returnAddress(Port port, Frame frame) {
    long returnAddress = frame.loadSlot();
    if (returnAddress != 0) {
      uncover(port, frame, frame.cfa());
    }
    return returnAddress;
  }

  @Override
  long searchFrame(Port port, Frame frame, LongPredicate wanted, boolean unlink) {
    boolean hasCaller = frame.loadSlot() != 0;
    return hasCaller ? Chain.search(port, frame.cfa(), wanted, unlink) : 0;
  }

  /** The word outlives the frame, and the entry point now has the same CFA. */
  @Override
  long searchPopped(Port port, Frame entry, LongPredicate wanted, boolean unlink) {
    return 0;
  }
}
