package dev.stowaway.unwinder.record;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.UnwindEvent.Abandon;
import dev.stowaway.abi.event.UnwindEvent.Destination;
import dev.stowaway.abi.event.UnwindEvent.Restore;
import dev.stowaway.abi.event.UnwindEvent.Stash;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.scheme.Field;
import dev.stowaway.unwinder.scheme.Repair;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;

/** The life of records: the runtime's requests to the scheme, counted and reported. */
public final class Records {
  private final MeteredPort port;
  private final Arena arena;
  private final Scheme scheme;
  private final Observers observers;
  private final LongSupplier site;

  /** How many records the scheme has offered in its last search. */
  private long offered;

  /** Takes a way to find the guest's call into the runtime, for events. */
  public Records(MeteredPort port, Scheme scheme, Observers observers, LongSupplier site) {
    this.port = port;
    this.arena = port.arena();
    this.scheme = scheme;
    this.observers = observers;
    this.site = site;
  }

  public MeteredPort port() {
    return port;
  }

  public boolean uses(Repair repair) {
    return scheme.uses(repair);
  }

  public boolean listening() {
    return observers.events().listening();
  }

  public void report(Event event) {
    observers.events().accept(event);
  }

  public void countThrow() {
    observers.countThrow();
  }

  public void countStash() {
    observers.meter().stashes++;
  }

  public ExceptionHeader header(long exception) {
    return ExceptionHeader.at(port, exception);
  }

  /** A new unwinding record, to which the caller hands one reference to the exception. */
  public long create(long exception) {
    countInFlight(1);
    long record = arena.allocate(port);
    port.store(record, Field.EXCEPTION, exception);
    forgetSummary(record);
    return record;
  }

  public void free(long record) {
    boolean inFlight = uses(Repair.CACHED_COUNTS) && !isCaught(record);
    arena.free(port, record);
    if (inFlight) {
      countInFlight(-1);
    }
  }

  public long exception(long record) {
    return port.load(record, Field.EXCEPTION);
  }

  public boolean is(long record, RecordState state) {
    return word(record, Arena.STATE) == state.ordinal();
  }

  public boolean isCaught(long record) {
    return is(record, RecordState.CAUGHT);
  }

  /** The process's count may be too high for a moment, but never too low. */
  public void markCaught(long record) {
    setWord(record, Arena.STATE, RecordState.CAUGHT.ordinal());
    countInFlight(-1);
  }

  /** Sends a caught record on its way again. */
  public void markRethrown(long record) {
    countInFlight(1);
    forgetSummary(record);
    setWord(record, Arena.STATE, RecordState.RETHROWN.ordinal());
  }

  public void markCounted(long record) {
    setWord(record, Arena.STATE, RecordState.COUNTED.ordinal());
  }

  /** The handler that a rethrown record stood in for has ended. */
  public void markUnwinding(long record) {
    setWord(record, Arena.STATE, RecordState.UNWINDING.ordinal());
  }

  public long caughtAs(long record) {
    return word(record, Arena.CAUGHT_AS);
  }

  public void setCaughtAs(long record, long value) {
    setWord(record, Arena.CAUGHT_AS, value);
  }

  public long handlerFrame(long record) {
    return word(record, Arena.HANDLER_FRAME);
  }

  public void setHandlerFrame(long record, long cfa) {
    setWord(record, Arena.HANDLER_FRAME, cfa);
  }

  /** Accepts the records of an exception that is in flight. */
  public LongPredicate inFlight(long exception) {
    return record -> exception(record) == exception && !isCaught(record);
  }

  /** The record of the current exception, or 0. */
  public long newestCaught() {
    return StackSummary.newestCaught(this);
  }

  /** How many C++ exceptions are in flight. */
  public long uncaught() {
    boolean idle =
        uses(Repair.CACHED_COUNTS)
            && uses(Repair.IDLE_SHORTCUT)
            && port.load(arena.inFlight()) == 0;
    return idle ? 0 : StackSummary.uncaught(this);
  }

  /** Must be called when a record gets other records above it than it had. */
  public void forgetSummary(long record) {
    if (uses(Repair.CACHED_COUNTS)) {
      setWord(record, Arena.OLDER_UNCAUGHT, 0);
    }
  }

  /** See {@link Scheme#owner}. */
  public long owner() {
    return scheme.owner(port);
  }

  /** Where a frame really returns to. */
  public long returnAddress(FrameCursor frame) {
    return scheme.returnAddress(port, port.frameAt(frame));
  }

  public void stash(FrameCursor frame, long record) {
    scheme.stash(port, port.frameAt(frame), record);
    if (listening()) {
      long slot = peek(record, Field.SLOT);
      long value = slot == 0 ? record : port.peek(slot);
      report(
          new Stash(
              peek(record, Field.EXCEPTION),
              record,
              frame.pc(),
              slot,
              peek(record, Field.DISPLACED),
              value));
    }
  }

  public long find(LongPredicate wanted) {
    return checked(scheme.find(port, counting(wanted)));
  }

  public long restore(LongPredicate wanted) {
    LongPredicate passing =
        record -> {
          boolean found = wanted.test(record);
          if (!found) {
            forgetSummary(record);
          }
          return found;
        };
    long record = checked(scheme.restore(port, counting(passing)));
    if (record != 0) {
      observers.meter().restores++;
      if (listening()) {
        reportRestore(record);
      }
    }
    return record;
  }

  /**
   * Undoes the stash of an exception in flight. If the scheme has lost the record, the exception
   * alone carries on, as it would in a real runtime.
   */
  public long takeBack(long exception) {
    long record = restore(inFlight(exception));
    if (record == 0) {
      record = create(exception);
      setHandlerFrame(record, 0);
    }
    return record;
  }

  /**
   * Frees the records in a slot whose frame is going away. Their exceptions leak, as they do under
   * the program's own runtime.
   *
   * @return the return address under them
   */
  public long abandon(long slotValue, long pc) {
    long value = slotValue;
    while (isLive(port.strip(value))) {
      long record = port.strip(value);
      value = port.load(record, Field.DISPLACED);
      long exception = exception(record);
      free(record);
      if (listening()) {
        report(new Abandon(exception, record, pc));
      }
    }
    return value;
  }

  public boolean isLive(long address) {
    return arena.isRecord(address) && !is(address, RecordState.FREE);
  }

  long word(long record, int index) {
    return port.load(arena.word(record, index));
  }

  void setWord(long record, int index, long value) {
    port.store(arena.word(record, index), value);
  }

  private void countInFlight(int change) {
    if (uses(Repair.CACHED_COUNTS)) {
      port.add(arena.inFlight(), port.wordSize(), change);
    }
  }

  private LongPredicate counting(LongPredicate wanted) {
    offered = 0;
    return record -> {
      offered++;
      return wanted.test(record);
    };
  }

  /** A search that ended early may have missed a record, unless it has seen all that exist. */
  private long checked(long record) {
    FrameCursor walk = port.lastWalk();
    if (record == 0 && walk != null && offered < port.peek(arena.count())) {
      new BlockedWalks(port, scheme, observers).check(walk);
    }
    return record;
  }

  private void reportRestore(long record) {
    long target = port.lastStore();
    long slot = peek(record, Field.SLOT);
    Destination to = Destination.REGISTER;
    if (arena.isRecord(target - arena.word(0, Field.DISPLACED.ordinal()))) {
      to = Destination.NEWER_RECORD;
    } else if (target != 0 && target == slot) {
      to = Destination.SLOT;
    }
    long displaced = peek(record, Field.DISPLACED);
    long value = to == Destination.REGISTER ? port.strip(displaced) : displaced;
    report(new Restore(peek(record, Field.EXCEPTION), record, site.getAsLong(), slot, value, to));
  }

  private long peek(long record, Field field) {
    return port.peek(arena.word(record, field.ordinal()));
  }
}
