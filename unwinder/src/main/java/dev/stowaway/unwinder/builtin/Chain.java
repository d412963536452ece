package dev.stowaway.unwinder.builtin;

import dev.stowaway.unwinder.scheme.Field;
import dev.stowaway.unwinder.scheme.Port;
import java.util.function.LongPredicate;

/** The records that are stashed in one word of memory, each displacing the one before. */
final class Chain {
  private Chain() {}

  static void push(Port port, long slot, long record) {
    port.store(record, Field.DISPLACED, port.load(slot));
    port.store(record, Field.SLOT, slot);
    port.store(slot, record);
  }

  /** The newest wanted record, or 0. The chain ends at a value that is no record of this slot. */
  static long search(Port port, long slot, LongPredicate wanted, boolean unlink) {
    long newer = 0;
    long record = port.strip(port.load(slot));
    while (port.isInArena(record) && port.load(record, Field.SLOT) == slot) {
      long displaced = port.load(record, Field.DISPLACED);
      if (wanted.test(record)) {
        if (unlink && newer == 0) {
          port.store(slot, displaced);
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
