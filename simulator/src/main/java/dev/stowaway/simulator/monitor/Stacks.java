package dev.stowaway.simulator.monitor;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.memory.MemoryReader;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.unwinder.frames.Cost;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.frames.UnwindTables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Says which activations belong to the running code: those of the frames that it would return to.
 * That one rule covers threads, fibers, signal stacks and longjmp. The walk is the monitor's own,
 * over the stack as it would be without a scheme, and ends at the first frame with an activation.
 */
final class Stacks {
  private final Run run;
  private final Guest guest;
  private final Stashes stashes;

  /** The newest activation of each frame that has any, by CFA. */
  private final NavigableMap<Long, Activation> byFrame = new TreeMap<>();

  /** The stack pointer with which each thread started. */
  private final Map<Integer, Long> bases = new HashMap<>();

  private UnwindTables tables;

  Stacks(Run run, Stashes stashes) {
    this.run = run;
    this.guest = run.guest();
    this.stashes = stashes;
    tables = newTables();
    threadStarts(guest.threadId(), guest.registers().get(guest.isa().registers().stackPointer()));
  }

  void threadStarts(int thread, long stackPointer) {
    bases.put(thread, stackPointer);
  }

  Activation begin(Life exception, GuestFrame frame, View outer) {
    Activation activation = new Activation(exception, frame, outer.trimmed());
    byFrame.put(frame.cfa(), activation);
    exception.uses++;
    return activation;
  }

  void end(Activation activation) {
    if (activation.over) {
      return;
    }
    activation.over = true;
    activation.exception.uses--;
    long cfa = activation.frame.cfa();
    if (byFrame.remove(cfa, activation)) {
      activation
          .outer
          .active()
          .findFirst()
          .filter(older -> older.frame.cfa() == cfa)
          .ifPresent(older -> byFrame.put(cfa, older));
    }
  }

  /** Its frame is gone, and its record holds the exception for ever. */
  void discard(Activation activation) {
    activation.exception.shared = true;
    end(activation);
  }

  /** The frame that the thread is in, outside any entry point. */
  GuestFrame runningFrame() {
    return frameAt(FrameCursor.at(tables(), guest.registers(), new Cost()));
  }

  /** The frame that made a call. */
  GuestFrame callingFrame(Call call) {
    FrameCursor cursor = start(call);
    GuestFrame entry = frameAt(cursor);
    return cursor.step(entry.returnAddress()) ? frameAt(cursor) : entry;
  }

  /**
   * What is active for a call.
   *
   * @param settled false if it has interrupted another, whose slots may be half changed
   */
  View view(Call call, boolean settled) {
    if (byFrame.isEmpty()) {
      return View.EMPTY;
    }
    try {
      FrameCursor cursor = start(call).readingCode(value -> false);
      while (cursor.isDescribed()) {
        long value = slotValue(cursor);
        Activation newest = cursor.description().signalFrame() ? null : byFrame.get(cursor.cfa());
        if (newest != null && isSameFrame(newest, value, settled)) {
          return View.from(newest);
        } else if (newest != null) {
          discardFrame(newest);
        }
        cursor.step(returnAddress(value));
      }
      return cursor.isBlocked() ? pastBlockedFrame(cursor.stackPointer()) : View.EMPTY;
    } catch (StowawayException damaged) {
      return View.UNKNOWN;
    }
  }

  /**
   * After a longjmp another frame may have the same CFA. If the same call has made it, only a
   * return-address slot that was borrowed and is fresh again tells the two apart.
   */
  private boolean isSameFrame(Activation activation, long slotValue, boolean settled) {
    Stash stash = activation.stash;
    boolean inSlot =
        stash != null
            && stash.borrowed
            && !stash.restored
            && stash.event.slot() == activation.frame.slot();
    return returnAddress(slotValue) == activation.frame.returnAddress()
        && !(settled && inSlot && !stashes.isStashed(slotValue));
  }

  private void discardFrame(Activation newest) {
    List<Activation> gone =
        View.from(newest)
            .active()
            .takeWhile(each -> each.frame.cfa() == newest.frame.cfa())
            .toList();
    gone.forEach(this::discard);
  }

  /** On the stack that a thread started with, addresses alone say which frames are above. */
  private View pastBlockedFrame(long stackPointer) {
    long base = bases.getOrDefault(guest.threadId(), 0L);
    if (stackPointer >= base || guest.mappingEnd(stackPointer) < base) {
      return View.UNKNOWN;
    }
    Map.Entry<Long, Activation> above = byFrame.higherEntry(stackPointer);
    return above == null || above.getKey() > base ? View.EMPTY : View.from(above.getValue());
  }

  private FrameCursor start(Call call) {
    return guest.registers().pc() == call.entry && call.fromGuest
        ? FrameCursor.atEntry(tables(), guest.registers(), new Cost())
        : FrameCursor.at(tables(), guest.registers(), new Cost());
  }

  private GuestFrame frameAt(FrameCursor cursor) {
    return new GuestFrame(
        cursor.pc(),
        cursor.stackPointer(),
        cursor.cfa(),
        cursor.isDescribed() ? cursor.slot() : 0,
        cursor.isDescribed() ? returnAddress(slotValue(cursor)) : 0);
  }

  private long slotValue(FrameCursor cursor) {
    long slot = cursor.slot();
    return slot == 0
        ? cursor.unsavedReturnAddress()
        : guest.memory().read(slot, guest.isa().wordSize());
  }

  private long returnAddress(long slotValue) {
    return guest.isa().stripSignature(stashes.original(slotValue));
  }

  private UnwindTables tables() {
    if (tables.code() != run.runtime().inspector().code()) {
      tables = newTables();
    }
    return tables;
  }

  /** A saved frame pointer may have been displaced too. */
  private UnwindTables newTables() {
    CodeMap code = run.runtime().inspector().code();
    MemoryReader undisturbed =
        (address, size) -> stashes.original(guest.memory().read(address, size));
    return new UnwindTables(guest, undisturbed, code);
  }
}
