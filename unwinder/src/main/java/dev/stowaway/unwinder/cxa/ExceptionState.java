package dev.stowaway.unwinder.cxa;

import dev.stowaway.abi.cxx.HeaderLayout.Part;
import dev.stowaway.unwinder.cxa.WrittenStates.Word;
import dev.stowaway.unwinder.record.ExceptionHeader;
import dev.stowaway.unwinder.record.Records;
import dev.stowaway.unwinder.scheme.Repair;
import java.util.function.LongPredicate;

/**
 * The current exception and the uncaught count: what the records say, unless the guest has written
 * something else through {@code __cxa_get_globals}.
 *
 * <p>A written exception stands in for the handlers that were active at the write, so a handler
 * that begins later is current as usual. A written count is kept as a difference, so throws and
 * catches go on changing it.
 */
public record ExceptionState(Records records, WrittenStates written) {
  /** The unwind header of the current exception, or 0. */
  long current() {
    return current(records.newestCaught(), written.find());
  }

  private long current(long newest, long entry) {
    if (entry != 0 && written.get(entry, Word.HANDLER) == newest) {
      return written.get(entry, Word.CURRENT);
    }
    return exceptionOf(newest);
  }

  /** An {@code unsigned int}, as in the block. */
  long uncaught() {
    long entry = written.find();
    long extra = entry == 0 ? 0 : written.get(entry, Word.EXTRA_UNCAUGHT);
    return Integer.toUnsignedLong((int) (records.uncaught() + extra));
  }

  /** Makes the two read as given from now on. */
  void write(long current, long uncaught) {
    long newest = records.newestCaught();
    long counted = records.uncaught();
    WrittenStates.Owner owner = written.owner();
    written.handBack(owner, current, uncaught);
    long entry = written.find(owner);
    if (current != exceptionOf(newest) || uncaught != counted) {
      entry = entry == 0 ? written.create(owner) : entry;
      written.set(entry, Word.HANDLER, newest);
      written.set(entry, Word.CURRENT, current);
      written.set(entry, Word.EXTRA_UNCAUGHT, uncaught - counted);
      written.set(entry, Word.OWN_CURRENT, exceptionOf(newest));
      written.set(entry, Word.OWN_UNCAUGHT, counted);
    } else if (entry != 0) {
      written.remove(entry);
    }
  }

  /** Links the caught exceptions as a library does, for code that follows or pops that list. */
  void linkCaught() {
    long entry = written.find();
    long hidden = entry == 0 ? 0 : written.get(entry, Word.HANDLER);
    long[] newer = {0};
    records.find(
        record -> {
          if (record != hidden && records.isCaught(record)) {
            newer[0] = link(newer[0], records.exception(record));
          }
          return record == hidden;
        });
    link(newer[0], entry == 0 ? 0 : written.get(entry, Word.CURRENT));
  }

  private long link(long newer, long older) {
    if (newer != 0 && newer != older && records.header(newer).isCxx()) {
      ExceptionHeader header = records.header(newer);
      long toLibraryHeader = header.addressOf(Part.CXA_EXCEPTION) - newer;
      header.set(Part.NEXT_EXCEPTION, older == 0 ? 0 : older + toLibraryHeader);
    }
    return older;
  }

  /**
   * The record of a handler that the guest has taken off the list by hand and now begins again, as
   * libstdc++'s array helpers do; otherwise 0.
   */
  long catchAgain(long exception) {
    long entry = written.find();
    long record = entry == 0 ? 0 : written.get(entry, Word.HANDLER);
    if (exceptionOf(record) != exception
        || written.get(entry, Word.CURRENT) == exception
        || records.find(records.inFlight(exception)) != 0) {
      return 0;
    }
    written.set(entry, Word.CURRENT, exception);
    written.set(entry, Word.EXTRA_UNCAUGHT, written.get(entry, Word.EXTRA_UNCAUGHT) - 1);
    removeIfEmpty(entry);
    return record;
  }

  /**
   * An exception has been caught. If the guest had taken it off the count, it is not taken twice.
   */
  void caught() {
    long entry = written.find();
    if (entry != 0 && (int) uncaught() < 0) {
      written.set(entry, Word.EXTRA_UNCAUGHT, -records.uncaught());
      removeIfEmpty(entry);
    }
  }

  /** Unlinks and returns the record of the handler that ends now, or 0. */
  long endCurrent() {
    long entry = written.find();
    long newest = entry == 0 ? 0 : records.newestCaught();
    if (entry == 0 || written.get(entry, Word.HANDLER) != newest) {
      // A handler that is left by a throw ends while that newer exception is stashed in its frame.
      boolean caughtOnly = records.uses(Repair.END_NEWEST_CAUGHT);
      return records.restore(each -> !caughtOnly || records.isCaught(each));
    }
    long current = written.get(entry, Word.CURRENT);
    LongPredicate handlesCurrent =
        each -> records.isCaught(each) && records.exception(each) == current;
    long record = records.restore(handlesCurrent);
    if (record == 0) {
      record = records.restore(records::isCaught);
    } else if (records.find(handlesCurrent) == 0) {
      written.set(entry, Word.CURRENT, next(records.header(current)));
    }
    written.set(entry, Word.HANDLER, records.newestCaught());
    removeIfEmpty(entry);
    return record;
  }

  private static long next(ExceptionHeader header) {
    long next = header.isCxx() ? header.get(Part.NEXT_EXCEPTION) : 0;
    return next == 0 ? 0 : next - header.addressOf(Part.CXA_EXCEPTION) + header.address();
  }

  private void removeIfEmpty(long entry) {
    if ((int) written.get(entry, Word.EXTRA_UNCAUGHT) == 0
        && written.get(entry, Word.CURRENT) == exceptionOf(written.get(entry, Word.HANDLER))) {
      written.remove(entry);
    }
  }

  private long exceptionOf(long record) {
    return record == 0 ? 0 : records.exception(record);
  }
}
