package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.event.UnwindEvent.Abandon;
import dev.stowaway.abi.event.UnwindEvent.BlockedWalk;
import dev.stowaway.abi.event.UnwindEvent.Destination;
import dev.stowaway.abi.event.UnwindEvent.Restore;
import dev.stowaway.abi.event.UnwindEvent.Stash;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.scheme.Field;
import dev.stowaway.unwinder.scheme.Repair;
import java.util.function.LongPredicate;

/** The life of records: the runtime's requests to the scheme, counted and reported. */
final class Records {
  private final Call call;
  private final MeteredPort port;
  private final Arena arena;

  /** How many records the scheme has offered in its last search. */
  private long offered;

  Records(Call call) {
    this.call = call;
    this.port = call.port;
    this.arena = call.installation.arena();
  }

  /** A new unwinding record, to which the caller hands one reference to the exception. */
  long create(long exception) {
    long record = arena.allocate(port);
    port.store(record, Field.EXCEPTION, exception);
    return record;
  }

  void free(long record) {
    arena.free(port, record);
  }

  long exception(long record) {
    return port.load(record, Field.EXCEPTION);
  }

  long state(long record) {
    return port.load(arena.word(record, Arena.STATE));
  }

  void setState(long record, long state) {
    port.store(arena.word(record, Arena.STATE), state);
  }

  boolean isCaught(long record) {
    return state(record) == Arena.CAUGHT;
  }

  long caughtAs(long record) {
    return port.load(arena.word(record, Arena.CAUGHT_AS));
  }

  void setCaughtAs(long record, long value) {
    port.store(arena.word(record, Arena.CAUGHT_AS), value);
  }

  /** Accepts the records of an exception that is in flight. */
  LongPredicate flightOf(long exception) {
    return record -> exception(record) == exception && !isCaught(record);
  }

  /** The record of the current exception, or 0. */
  long newestCaught() {
    return find(this::isCaught);
  }

  void stash(FrameCursor frame, long record) {
    call.scheme.stash(port, port.frameAt(frame), record);
    if (call.listening()) {
      long slot = peek(record, Field.SLOT);
      long value = slot == 0 ? record : peek(slot);
      call.report(
          new Stash(
              peek(record, Field.EXCEPTION),
              record,
              frame.pc(),
              slot,
              peek(record, Field.DISPLACED),
              value));
    }
  }

  long find(LongPredicate wanted) {
    return checked(call.scheme.find(port, counting(wanted)));
  }

  long restore(LongPredicate wanted) {
    long record = checked(call.scheme.restore(port, counting(wanted)));
    if (record != 0) {
      call.observers.meter().restores++;
      if (call.listening()) {
        reportRestore(record);
      }
    }
    return record;
  }

  /**
   * Frees the records in a slot whose frame is going away. Their exceptions leak, as they do under
   * the program's own runtime.
   *
   * @return the return address under them
   */
  long abandon(long slotValue, long pc) {
    long value = slotValue;
    while (isLive(port.strip(value))) {
      long record = port.strip(value);
      value = port.load(record, Field.DISPLACED);
      long exception = exception(record);
      free(record);
      if (call.listening()) {
        call.report(new Abandon(exception, record, pc));
      }
    }
    return value;
  }

  boolean isLive(long address) {
    return arena.isRecord(address) && state(address) != Arena.FREE;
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
    if (record == 0
        && walk != null
        && call.uses(Repair.REPORT_BLOCKED_WALK)
        && offered < peek(arena.count())
        && (walk.inexactPc() != 0 || endedEarly(walk))) {
      long pc = walk.inexactPc() != 0 ? walk.inexactPc() : walk.pc();
      BlockedWalk blocked = new BlockedWalk(pc, call.linkage.code().nameAt(pc));
      if (call.observers.meter().blockedBy(blocked.function())) {
        call.report(blocked);
        call.observers.warnings().accept(blocked);
      }
    }
    return record;
  }

  private boolean endedEarly(FrameCursor walk) {
    return !call.uses(Repair.SCAN_STACK) && walk.isBlocked() && !isNamelessBase(walk);
  }

  /**
   * A stripped C library does not name the function at the base of a thread, which on 32-bit ARM
   * has no unwind entry. It passes for a base if no record is stashed above it. This only decides
   * on a warning: no answer to the guest depends on it.
   */
  private boolean isNamelessBase(FrameCursor walk) {
    CodeMap code = call.linkage.code();
    if (!code.isText(walk.pc()) || code.symbolAt(walk.pc()).isPresent()) {
      return false;
    }
    long end = call.guest.mappingEnd(walk.stackPointer());
    for (long slot = walk.stackPointer(); slot < end; slot += arena.wordSize()) {
      long value = port.strip(peek(slot));
      if (arena.isRecord(value)
          && peek(value, Field.SLOT) == slot
          && peek(arena.word(value, Arena.STATE)) != Arena.FREE) {
        return false;
      }
    }
    return true;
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
    call.report(
        new Restore(peek(record, Field.EXCEPTION), record, call.frame.site(), slot, value, to));
  }

  // Reads for reports bypass the port, so that tracing changes neither cost nor schedule.
  private long peek(long record, Field field) {
    return peek(arena.word(record, field.ordinal()));
  }

  private long peek(long address) {
    return call.guest.memory().read(address, arena.wordSize());
  }
}
