package dev.stowaway.unwinder.builtin;

import dev.stowaway.unwinder.scheme.Field;
import dev.stowaway.unwinder.scheme.Frame;
import dev.stowaway.unwinder.scheme.Port;
import dev.stowaway.unwinder.scheme.Repair;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.function.LongPredicate;

/**
 * Hides records in some word of the stack other than the return address, and finds them by a walk.
 * These are the places that the proposal rejects. They get the same repairs as {@link RaSlot}, so
 * that they fail only for their choice of place.
 */
abstract class StackScheme implements Scheme {
  /** The newest wanted record that was stashed for one frame, or 0. */
  abstract long searchFrame(Port port, Frame frame, LongPredicate wanted, boolean unlink);

  /** The same for a frame that ran its epilogue and then jumped to the entry point. */
  abstract long searchPopped(Port port, Frame entry, LongPredicate wanted, boolean unlink);

  @Override
  public boolean uses(Repair repair) {
    return repair.isDefault();
  }

  @Override
  public long find(Port port, LongPredicate wanted) {
    return port.liveRecords() == 0 ? 0 : walk(port, wanted, false);
  }

  @Override
  public long restore(Port port, LongPredicate wanted) {
    return walk(port, wanted, true);
  }

  private long walk(Port port, LongPredicate wanted, boolean unlink) {
    Frame frame = port.stack();
    long record = searchPopped(port, frame, wanted, unlink);
    boolean more = true;
    while (record == 0 && more) {
      record = searchFrame(port, frame, wanted, unlink);
      more = record == 0 && frame.toCaller(returnAddress(port, frame));
    }
    return record;
  }

  /** Lets the rest of a walk see what the records in a word have displaced. */
  static void uncover(Port port, Frame frame, long slot) {
    long[] oldest = {0};
    Chain.search(
        port,
        slot,
        record -> {
          oldest[0] = record;
          return false;
        },
        false);
    if (oldest[0] != 0) {
      frame.uncover(slot, port.load(oldest[0], Field.DISPLACED));
    }
  }
}
