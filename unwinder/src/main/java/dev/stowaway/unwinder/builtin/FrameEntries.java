package dev.stowaway.unwinder.builtin;

import dev.stowaway.abi.LimitException;
import dev.stowaway.unwinder.scheme.Field;
import dev.stowaway.unwinder.scheme.Port;

/**
 * The hash table of {@link FrameTable}, with linear probing and no lock. An entry belongs to the
 * stack that has claimed it, and others change only its count of passers. Entries never move, and
 * that count takes the place of a mark for a deleted one.
 */
record FrameEntries(Port port, int capacity, long multiplier) {
  /** The words of an entry. */
  private enum Word {
    /** The frame's newest record, or 0 in a free entry. */
    HEAD,
    /** It is set last and cleared first, so that no walk finds a half-made entry. */
    KEY,
    TAG,
    /** How many entries in use lie further on, because this one was taken. */
    PASSERS
  }

  private static final int WORDS = Word.values().length;

  private static final int CAPACITY = Port.GLOBALS_SIZE / (WORDS * Long.BYTES);

  /** Stacks lie a power of two apart, so the hash must mix in an address's high bits. */
  private static final long GOLDEN_RATIO = 0x9e37_79b9_7f4a_7c15L;

  static FrameEntries of(Port port) {
    return new FrameEntries(port, CAPACITY, GOLDEN_RATIO);
  }

  /** The address of an entry, which is that of its head; or 0. */
  long find(long key, long tag) {
    for (int probe = 0; key != 0 && probe < capacity; probe++) {
      long entry = entry(key, probe);
      if (port.load(at(entry, Word.KEY)) == key && port.load(at(entry, Word.TAG)) == tag) {
        return entry;
      }
      if (port.load(at(entry, Word.PASSERS)) == 0) {
        break;
      }
    }
    return 0;
  }

  /** Makes an entry for a frame's first record. */
  void add(long key, long tag, long record) {
    port.store(record, Field.DISPLACED, 0);
    for (int probe = 0; probe < capacity; probe++) {
      long entry = entry(key, probe);
      if (port.compareAndSwap(at(entry, Word.HEAD), 0, record)) {
        port.store(record, Field.SLOT, entry);
        port.store(at(entry, Word.TAG), tag);
        port.store(at(entry, Word.KEY), key);
        return;
      }
      countPasser(entry, 1);
    }
    throw new LimitException(
        "frame-table has room for %d frames with a handler or cleanup, running or abandoned; use --scheme ra-slot"
            .formatted(capacity));
  }

  void remove(long entry) {
    long key = port.load(at(entry, Word.KEY));
    port.store(at(entry, Word.KEY), 0);
    for (int probe = 0; entry(key, probe) != entry; probe++) {
      countPasser(entry(key, probe), -1);
    }
    port.store(at(entry, Word.HEAD), 0);
  }

  private void countPasser(long entry, int change) {
    long word = at(entry, Word.PASSERS);
    long old;
    do {
      old = port.load(word);
    } while (!port.compareAndSwap(word, old, old + change));
  }

  private long entry(long key, int probe) {
    long hash = (key * multiplier) >>> Integer.SIZE;
    long home = (hash * capacity) >>> Integer.SIZE;
    return port.globals() + (home + probe) % capacity * WORDS * port.wordSize();
  }

  private long at(long entry, Word word) {
    return entry + (long) word.ordinal() * port.wordSize();
  }
}
