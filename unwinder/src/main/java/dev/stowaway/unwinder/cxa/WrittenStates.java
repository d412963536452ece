package dev.stowaway.unwinder.cxa;

import dev.stowaway.abi.LimitException;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.record.Arena;
import dev.stowaway.unwinder.record.MeteredPort;
import dev.stowaway.unwinder.record.Records;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/**
 * The table, in guest memory, of what has been written to the block of {@code __cxa_get_globals}.
 * It has an entry only for a stack whose state differs from what its records say.
 */
public record WrittenStates(Records records) {
  /** That many entries fit in the arena, after a word that counts those in use. */
  private static final int CAPACITY = Arena.WRITTEN_STATES_WORDS / (Word.values().length + 1);

  /** More than a C library pushes before it calls a thread's first function. */
  private static final int THREAD_BASE_BYTES = 64;

  /** The words of an entry. */
  enum Word {
    /** 0 in a free entry. */
    OWNER,
    IS_FIBER,
    /** The newest caught record at the write, which the written exception stands in for. */
    HANDLER,
    CURRENT,
    EXTRA_UNCAUGHT,
    /** What the records said at the write. */
    OWN_CURRENT,
    OWN_UNCAUGHT
  }

  private static final int ENTRY_WORDS = Word.values().length;

  /** Whose state an entry is: a stack by its base, or whatever the scheme names. */
  record Owner(long address, boolean isFiber) {}

  Owner owner() {
    long named = records.owner();
    if (named != 0) {
      return new Owner(named, false);
    }
    FrameCursor walk = records.port().walk();
    boolean thread = false;
    while (walk.isDescribed()) {
      long returnAddress = records.returnAddress(walk);
      thread = returnAddress == 0 && walk.startsThread();
      walk.step(returnAddress);
    }
    return new Owner(walk.stackPointer(), !thread && !walk.startsThread());
  }

  /** The running code's entry, or 0. It takes a walk only while the table has entries. */
  long find() {
    return used() == 0 ? 0 : find(owner());
  }

  long find(Owner owner) {
    return entries().filter(entry -> get(entry, Word.OWNER) == owner.address).findFirst().orElse(0);
  }

  long create(Owner owner) {
    long entry = find(new Owner(0, false));
    if (entry == 0) {
      long used = used();
      if (used == CAPACITY) {
        throw new LimitException(
            "more than %d stacks have overwritten the block of __cxa_get_globals and not restored it; use --scheme stock"
                .formatted(CAPACITY));
      }
      entry = entry(used);
      records.port().store(table(), used + 1);
    }
    set(entry, Word.OWNER, owner.address);
    set(entry, Word.IS_FIBER, owner.isFiber ? 1 : 0);
    return entry;
  }

  void remove(long entry) {
    set(entry, Word.OWNER, 0);
    // Only a store to the block, which nothing interrupts, adds entries.
    for (long used = used(); used > 0 && get(entry(used - 1), Word.OWNER) == 0; used--) {
      if (!records.port().compareAndSwap(table(), used, used - 1)) {
        return;
      }
    }
  }

  /**
   * A fiber library may load the next fiber's state just before it switches, and so on the stack
   * that it leaves. When it later loads that stack's own state from elsewhere, the stack gets it
   * back. Between two threads there is no such switch.
   */
  void handBack(Owner writer, long current, long uncaught) {
    removeAll(
        entry ->
            get(entry, Word.OWNER) != writer.address
                && (writer.isFiber || get(entry, Word.IS_FIBER) != 0)
                && get(entry, Word.OWN_CURRENT) == current
                && get(entry, Word.OWN_UNCAUGHT) == uncaught);
  }

  /** A new thread must not inherit what an earlier one left on the same stack or storage. */
  public void startThread(long stackPointer) {
    if (used() != 0) {
      long named = records.owner();
      removeAll(
          entry -> {
            long owner = get(entry, Word.OWNER);
            return owner == named || Math.abs(owner - stackPointer) < THREAD_BASE_BYTES;
          });
    }
  }

  long get(long entry, Word word) {
    return records.port().load(records.port().arena().word(entry, word.ordinal()));
  }

  void set(long entry, Word word, long value) {
    records.port().store(records.port().arena().word(entry, word.ordinal()), value);
  }

  private void removeAll(LongPredicate stale) {
    for (long entry :
        entries().filter(each -> get(each, Word.OWNER) != 0).filter(stale).toArray()) {
      remove(entry);
    }
  }

  private LongStream entries() {
    return LongStream.range(0, used()).map(this::entry);
  }

  private long entry(long index) {
    return records.port().arena().word(table(), 1 + (int) index * ENTRY_WORDS);
  }

  /** A linker would leave all this out of a program that never asks for the block. */
  private long used() {
    MeteredPort port = records.port();
    return port.peek(port.arena().liveBlock()) == 0 ? 0 : port.load(table());
  }

  private long table() {
    return records.port().arena().writtenStates();
  }
}
