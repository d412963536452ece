package dev.stowaway.unwinder.builtin;

import dev.stowaway.unwinder.scheme.Field;
import dev.stowaway.unwinder.scheme.Frame;
import dev.stowaway.unwinder.scheme.Port;
import java.util.Comparator;
import java.util.function.LongPredicate;

/** In the word where the frame has saved one of its caller's registers, if it has saved any. */
final class SavedRegister extends StackScheme {
  @Override
  public void stash(Port port, Frame frame, long record) {
    long[] slots = slots(port, frame);
    if (slots.length > 0) {
      Chain.push(port, slots[0], record);
    } else {
      port.store(record, Field.DISPLACED, 0);
      port.store(record, Field.SLOT, 0);
    }
  }

  @Override
  public long returnAddress(Port port, Frame frame) {
    for (long slot : slots(port, frame)) {
      uncover(port, frame, slot);
    }
    return frame.loadSlot();
  }

  /** A function may save more registers as it goes, so any of the slots may be the one. */
  @Override
  long searchFrame(Port port, Frame frame, LongPredicate wanted, boolean unlink) {
    for (long slot : slots(port, frame)) {
      long record = Chain.search(port, slot, wanted, unlink);
      if (record != 0) {
        return record;
      }
    }
    return 0;
  }

  /** The record is in the register after an epilogue, or if the function gave it back early. */
  @Override
  long searchPopped(Port port, Frame entry, LongPredicate wanted, boolean unlink) {
    for (int register : port.isa().calls().calleeSaved()) {
      long record = Chain.searchRegister(port, register, wanted, unlink);
      if (record != 0) {
        return record;
      }
    }
    return 0;
  }

  /** Best first. The frame pointer's comes last, because other code walks by it. */
  private static long[] slots(Port port, Frame frame) {
    int framePointer = port.isa().registers().framePointer();
    return port.isa().calls().calleeSaved().stream()
        .sorted(Comparator.comparing(register -> register == framePointer))
        .mapToLong(frame::savedAt)
        .filter(slot -> slot != 0)
        .toArray();
  }
}
