package dev.stowaway.unwinder.builtin;

import dev.stowaway.unwinder.scheme.Port;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/**
 * The thread library under the pthread-key schemes, in guest memory.
 *
 * <p>The globals hold the runtime's key, and then a word for each key that says whether it is in
 * use. A thread's storage holds the number of blocks that it has made, its value for each key, and
 * the blocks. A block is one word: the head of a list of records.
 */
public record KeyTable(long globals, int wordSize) {
  /** So few are left to the process that eight racing threads can use them up. */
  public static final int KEYS = 4;

  /** Keys count from 1. */
  static final long NO_KEY = 0;

  public static boolean isUsedBy(Scheme scheme) {
    return scheme instanceof PthreadKey;
  }

  /** The keys that exist although the runtime's variable does not name them. */
  public long[] strayKeys(LongUnaryOperator memory) {
    long shared = memory.applyAsLong(sharedKey());
    return LongStream.rangeClosed(1, KEYS)
        .filter(key -> key != shared && memory.applyAsLong(inUse(key)) != 0)
        .toArray();
  }

  public long blocksMade(LongUnaryOperator memory, long storage) {
    return memory.applyAsLong(storage);
  }

  /** The variable in which the runtime keeps its key. */
  long sharedKey() {
    return globals;
  }

  /** {@code pthread_key_create}, which is safe in itself. It gives NO_KEY for EAGAIN. */
  long create(Port port) {
    for (long key = 1; key <= KEYS; key++) {
      if (port.compareAndSwap(inUse(key), 0, 1)) {
        return key;
      }
    }
    return NO_KEY;
  }

  /** {@code pthread_key_delete}, of a key under which no thread has stored anything. */
  void delete(Port port, long key) {
    port.store(inUse(key), 0);
  }

  /** The word that {@code pthread_getspecific} reads and {@code pthread_setspecific} writes. */
  long specific(long storage, long key) {
    return storage + key * wordSize;
  }

  /** {@code calloc}, from memory that the thread has to itself. */
  long allocateBlock(Port port, long storage) {
    long made = port.load(storage) + 1;
    port.store(storage, made);
    return storage + (KEYS + made) * wordSize;
  }

  private long inUse(long key) {
    return globals + key * wordSize;
  }
}
