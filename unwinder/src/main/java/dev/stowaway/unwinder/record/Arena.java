package dev.stowaway.unwinder.record;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.LimitException;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.memory.MemoryReader;
import dev.stowaway.unwinder.scheme.Port;

/**
 * The runtime's own guest memory: a few process-wide words, the scheme's globals, and the records.
 * All threads share it without a lock, so a signal handler may allocate at any time.
 */
public record Arena(long base, int wordSize) {
  static final int CAPACITY = 1 << 20;

  /** The size of {@link #writtenStates}. */
  public static final int WRITTEN_STATES_WORDS = 1 << 19;

  // The words of a record that follow those of Field.
  static final int STATE = 3;

  /** What the handler receives, or else the call at which a specification was violated. */
  static final int CAUGHT_AS = 4;

  /** One more than the number of older C++ exceptions in flight; 0 until it has been counted. */
  static final int OLDER_UNCAUGHT = 5;

  /** The newest older record that is caught, or 0. It is known along with that number. */
  static final int OLDER_CAUGHT = 6;

  /** The CFA of the frame at which the search ended. */
  static final int HANDLER_FRAME = 7;

  public static final int RECORD_WORDS = 8;

  // The process-wide words.
  private static final int COUNT = 0;
  private static final int NULL_MEMBERS = 1;
  private static final int SNAPSHOT = 4;
  private static final int IN_FLIGHT = 7;
  private static final int LIVE_BLOCK = 8;

  private static final int HEADER_SIZE = 4096;

  public static Arena map(Guest guest) {
    int wordSize = guest.isa().wordSize();
    Arena arena = new Arena(guest.mapData(new Arena(0, wordSize).extent().size()), wordSize);
    guest.memory().write(arena.nullMembers(), wordSize, -1);
    return arena;
  }

  public AddressRange extent() {
    return new AddressRange(base, word(writtenStates(), WRITTEN_STATES_WORDS));
  }

  /** How many records exist, read without a trace. */
  public long liveRecords(MemoryReader memory) {
    return memory.read(count(), wordSize);
  }

  long count() {
    return word(base, COUNT);
  }

  /** Null pointers to members, for a handler that catches nullptr as one. */
  public long nullMembers() {
    return word(base, NULL_MEMBERS);
  }

  /** The number of records in the process that are not caught. */
  long inFlight() {
    return word(base, IN_FLIGHT);
  }

  /** The three words that {@code __cxa_get_globals} gives out if its block is not live. */
  public long snapshot() {
    return word(base, SNAPSHOT);
  }

  /** The word that has the address of the live block, once the guest has asked for one. */
  public long liveBlock() {
    return word(base, LIVE_BLOCK);
  }

  /** The table of what the guest has written to that block. */
  public long writtenStates() {
    return records() + CAPACITY * recordSize();
  }

  /** Where the scheme's own memory begins. */
  public long globals() {
    return base + HEADER_SIZE;
  }

  public long word(long start, int index) {
    return start + (long) index * wordSize;
  }

  public boolean isRecord(long address) {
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
      if (port.compareAndSwap(
          word(record, STATE), RecordState.FREE.ordinal(), RecordState.UNWINDING.ordinal())) {
        return record;
      }
    }
    throw new LimitException(
        "more than %d exceptions are active or abandoned; leave handlers by other means than longjmp, or use --scheme stock"
            .formatted(CAPACITY));
  }

  void free(MeteredPort port, long record) {
    port.store(word(record, STATE), RecordState.FREE.ordinal());
    port.add(count(), wordSize, -1);
  }

  private long records() {
    return globals() + Port.GLOBALS_SIZE;
  }

  private long recordSize() {
    return (long) RECORD_WORDS * wordSize;
  }
}
