package dev.stowaway.unwinder.builtin;

import dev.stowaway.unwinder.scheme.Field;
import dev.stowaway.unwinder.scheme.Port;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;

/** The records that are stashed in one word or register, each displacing the one before. */
final class Chain {
  private Chain() {}

  static void push(Port port, long slot, long record) {
    port.store(record, Field.DISPLACED, port.load(slot));
    port.store(record, Field.SLOT, slot);
    port.store(slot, record);
  }

  /** The newest wanted record, or 0. The chain ends at a value that is no record of this slot. */
  static long search(Port port, long slot, LongPredicate wanted, boolean unlink) {
    LongPredicate belongs = record -> port.load(record, Field.SLOT) == slot;
    return follow(port, port.load(slot), belongs, wanted, unlink, head -> port.store(slot, head));
  }

  /** The same for a register, which no record names, so that the arena alone decides. */
  static long searchRegister(Port port, int register, LongPredicate wanted, boolean unlink) {
    LongConsumer setHead = head -> port.storeRegister(register, head);
    return follow(port, port.loadRegister(register), record -> true, wanted, unlink, setHead);
  }

  private static long follow(
      Port port,
      long head,
      LongPredicate belongs,
      LongPredicate wanted,
      boolean unlink,
      LongConsumer setHead) {
    long newer = 0;
    long record = port.strip(head);
    while (port.isInArena(record) && belongs.test(record)) {
      long displaced = port.load(record, Field.DISPLACED);
      if (wanted.test(record)) {
        if (unlink && newer == 0) {
          setHead.accept(displaced);
        } else if (unlink) {
          port.store(newer, Field.DISPLACED, displaced);
        }
        return record;
      }
      newer = record;
      record = port.strip(displaced);
    }
    return 0;
  }
}
