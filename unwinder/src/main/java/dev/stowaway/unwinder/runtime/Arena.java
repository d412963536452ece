package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.LimitException;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.MemoryReader;
import dev.stowaway.unwinder.scheme.Port;

/**
 * The runtime's own guest memory: a few process-wide words, the scheme's globals, and the records.
 * All threads share it without a lock, so a signal handler may allocate at any time.
 */
public record Arena(long base, int wordSize) {
  static final int CAPACITY = 1 << 20;

  // The words of a record that follow those of Field.
  static final int STATE = 3;

  /** What the handler receives, or else the call at which a specification was violated. */
  static final int CAUGHT_AS = 4;

  /** Three words, for a guest that calls {@code __cxa_get_globals}. */
  static final int SNAPSHOT = 5;

  static final int SNAPSHOT_WORDS = 3;
  public static final int RECORD_WORDS = 8;

  // The states of a record.
  static final long FREE = 0;
  static final long UNWINDING = 1;
  static final long CAUGHT = 2;

  /** Unwinding, in place of a caught record whose handler has yet to end. */
  static final long RETHROWN = 3;

  // The process-wide words.
  private static final int COUNT = 0;
  private static final int NULL_MEMBERS = 1;
  private static final int IDLE_SNAPSHOT = 4;
  private static final int HEADER_SIZE = 4096;

  static Arena map(Guest guest) {
    int wordSize = guest.isa().wordSize();
    Arena arena = new Arena(guest.mapData(new Arena(0, wordSize).extent().size()), wordSize);
    guest.memory().write(arena.nullMembers(), wordSize, -1);
    return arena;
  }

  public AddressRange extent() {
    return new AddressRange(base, records() + CAPACITY * recordSize());
  }

  /** How many records exist, read without a trace. */
  public long liveRecords(MemoryReader memory) {
    return memory.read(count(), wordSize);
  }

  long count() {
    return word(base, COUNT);
  }

  /** Null pointers to members, for a handler that catches nullptr as one. */
  long nullMembers() {
    return word(base, NULL_MEMBERS);
  }

  /** The snapshot for a stack that has no record to keep it in. */
  long idleSnapshot() {
    return word(base, IDLE_SNAPSHOT);
  }

  /** Where the scheme's own memory begins. */
  public long globals() {
    return base + HEADER_SIZE;
  }

  long word(long start, int index) {
    return start + (long) index * wordSize;
  }

  boolean isRecord(long address) {
    long offset = address - records();
    return offset >= 0 && offset < CAPACITY * recordSize() && (offset & (recordSize() - 1)) == 0;
  }

  /**
   * Claims a free record. Records mostly come and go like a stack, so the count is the likeliest
   * free index. Probing at triangular numbers from there reaches every index of a power of two.
   */
  long allocate(MeteredPort port) {
    long index = port.add(count(), wordSize, 1) - 1;
    for (int probe = 1; probe <= CAPACITY; index += probe++) {
      long record = records() + (index & (CAPACITY - 1)) * recordSize();
      if (port.compareAndSwap(word(record, STATE), FREE, UNWINDING)) {
        return record;
      }
    }
    throw new LimitException(
        "more than %d exceptions are active or abandoned; leave handlers by other means than longjmp, or use --scheme stock"
            .formatted(CAPACITY));
  }

  void free(MeteredPort port, long record) {
    port.store(word(record, STATE), FREE);
    port.add(count(), wordSize, -1);
  }

  private long records() {
    return globals() + Port.GLOBALS_SIZE;
  }

  private long recordSize() {
    return (long) RECORD_WORDS * wordSize;
  }
}
