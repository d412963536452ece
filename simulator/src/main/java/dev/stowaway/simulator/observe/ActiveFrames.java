package dev.stowaway.simulator.observe;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.unwinder.frames.Cost;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.frames.UnwindTables;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Says which activations belong to the running code: those of the frames that it would return to.
 * That one rule covers threads, fibers, tasks, signal stacks and longjmp. The walk is the
 * observer's own, and ends at the first frame with an activation or with a call into the runtime.
 */
final class ActiveFrames {
  /** Nearly all that is set aside has been left by longjmp, and never comes back. */
  private static final int MAX_SET_ASIDE = 4096;

  private final Guest guest;
  private final Supplier<UnwindTables> tables;
  private final AbiCalls calls;

  /** The newest activation of each frame that has any, by CFA. */
  private final NavigableMap<Long, Activation> byFrame = new TreeMap<>();

  /**
   * Those whose place another frame has taken, by the value in their borrowed slot. A fiber library
   * that copies stacks may bring them back.
   */
  private final Map<Long, Activation> setAside = new LinkedHashMap<>();

  /** The stack pointer with which each thread started. */
  private final Map<Integer, Long> bases = new HashMap<>();

  private final Cost cost = new Cost();
  private long sequence;

  ActiveFrames(Guest guest, Supplier<UnwindTables> tables, AbiCalls calls) {
    this.guest = guest;
    this.tables = tables;
    this.calls = calls;

    startThread();
    guest.onThreadStart(this::startThread);
  }

  /** What an earlier thread has left on the same stack is gone. */
  private void startThread() {
    long base = guest.registers().get(guest.isa().registers().stackPointer());
    for (Activation left : List.copyOf(byFrame.headMap(base, true).values())) {
      if (bases.getOrDefault(left.thread, 0L) == base && isInMappingOf(base, left)) {
        discardFrame(left);
      }
    }
    bases.put(guest.threadId(), base);
  }

  private boolean isInMappingOf(long base, Activation activation) {
    try {
      return guest.mappingEnd(activation.frame.stackPointer()) >= base;
    } catch (MemoryFault unmapped) {
      return true;
    }
  }

  long nextSequence() {
    return ++sequence;
  }

  long framesWalked() {
    return cost.framesWalked;
  }

  boolean isEmpty() {
    return byFrame.isEmpty();
  }

  /** Those of every stack, oldest first. */
  List<Activation> all() {
    return byFrame.values().stream()
        .flatMap(
            newest -> StackState.from(newest).active().takeWhile(each -> each.key == newest.key))
        .sorted(Comparator.comparingLong(each -> each.sequence))
        .toList();
  }

  /** The true return addresses of the active frames whose slots a runtime has borrowed. */
  Map<Long, Long> borrowedSlots(LongUnaryOperator words) {
    Map<Long, Long> displaced = new HashMap<>();
    for (Activation each : byFrame.values()) {
      GuestFrame frame = each.frame;
      if (each.slotValue != frame.returnAddress()
          && strip(words.applyAsLong(frame.slot())) == each.slotValue) {
        displaced.put(frame.slot(), frame.returnAddress());
      }
    }
    return displaced;
  }

  /** An activation that no walk finds until it is {@link #add}ed. */
  Activation create(ThrownException exception, GuestFrame frame, StackState outer) {
    Activation activation = new Activation(exception, frame, outer.trimmed(), nextSequence());
    exception.uses++;
    return activation;
  }

  void add(Activation activation) {
    GuestFrame frame = activation.frame;
    activation.key = key(frame.cfa(), frame.slot(), frame.returnAddress());
    activation.thread = guest.threadId();
    byFrame.put(activation.key, activation);
    readSlot(activation);
  }

  /** Notes what the runtime has left in a frame's slot. */
  void readSlot(Activation activation) {
    GuestFrame frame = activation.frame;
    activation.slotValue = frame.slot() == 0 ? frame.returnAddress() : strip(word(frame.slot()));
    Optional.ofNullable(setAside.remove(activation.slotValue)).ifPresent(this::discardFrame);
  }

  void end(Activation activation) {
    if (activation.over) {
      return;
    }
    activation.over = true;
    activation.exception.uses--;
    long key = activation.key;
    if (byFrame.remove(key, activation)) {
      activation
          .outer
          .active()
          .findFirst()
          .filter(older -> older.key == key)
          .ifPresent(older -> byFrame.put(key, older));
    }
  }

  /** Its frame is gone, and the runtime may hold its exception for ever. */
  void discard(Activation activation) {
    activation.exception.shared = true;
    end(activation);
  }

  private void discardFrame(Activation newest) {
    StackState.from(newest)
        .active()
        .takeWhile(each -> each.frame.cfa() == newest.frame.cfa())
        .toList()
        .forEach(this::discard);
  }

  /** Another frame stands where an activation's stood. */
  private void displace(Activation newest) {
    if (newest.slotValue == newest.frame.returnAddress()) {
      discardFrame(newest);
      return;
    }
    byFrame.remove(newest.key);
    setAside.put(newest.slotValue, newest);
    if (setAside.size() > MAX_SET_ASIDE) {
      discardFrame(setAside.remove(setAside.keySet().iterator().next()));
    }
  }

  /** Takes back the activation of a frame that has been copied into its place again. */
  private void bringBack(FrameCursor at) {
    Activation copied = setAside.get(slotValue(at));
    Activation present = byFrame.get(key(at));
    if (copied != null && copied.key == key(at) && (present == null || present.landed)) {
      setAside.remove(copied.slotValue);
      Optional.ofNullable(present).ifPresent(this::displace);
      byFrame.put(copied.key, copied);
    }
  }

  /** Starts a walk at a function's first instruction, or else anywhere. */
  FrameCursor walk(boolean atEntry) {
    return walk(guest.registers(), atEntry);
  }

  /** The innermost frames of a thread, as far as they can be read. */
  List<GuestFrame> framesOf(Registers registers, int limit) {
    List<GuestFrame> found = new ArrayList<>();
    try {
      for (FrameCursor at = walk(registers, false);
          at.isDescribed() && found.size() < limit;
          toCaller(at)) {
        found.add(frameAt(at));
      }
    } catch (StowawayException damaged) {
      // The run itself reports the damage.
    }
    return found;
  }

  private FrameCursor walk(Registers registers, boolean atEntry) {
    FrameCursor start =
        atEntry
            ? FrameCursor.atEntry(tables.get(), registers, cost)
            : FrameCursor.at(tables.get(), registers, cost);
    return start.readingCode(
        value -> {
          Map.Entry<Long, Activation> next = byFrame.ceilingEntry(start.stackPointer());
          return next != null && next.getValue().slotValue == value;
        });
  }

  /** Describes a walk's frame as the program left it, whatever the runtime has borrowed since. */
  GuestFrame frameAt(FrameCursor at) {
    Activation known = activationAt(at);
    Map<Long, Long> words = new HashMap<>();
    for (long address : at.savedWords()) {
      words.put(address, at.uncovered(address, word(address)));
    }
    if (guest.mappingEnd(at.cfa() - 1) > at.cfa()) {
      words.put(at.cfa(), word(at.cfa()));
    }
    if (known != null) {
      words.putAll(known.frame.words());
    }
    return new GuestFrame(
        at.pc(),
        at.stackPointer() + at.description().row().argsSize(),
        at.cfa(),
        at.slot(),
        returnAddress(at),
        words);
  }

  /** The frame that has just called a function, or that function's own if none can be found. */
  GuestFrame callingFrame() {
    FrameCursor at = walk(true);
    GuestFrame entry = frameAt(at);
    try {
      toCaller(at);
      return at.isDescribed() ? frameAt(at) : entry;
    } catch (StowawayException damaged) {
      return entry;
    }
  }

  /** Where a walk's frame really returns to. */
  long returnAddress(FrameCursor at) {
    Activation known = activationAt(at);
    if (known != null) {
      return known.frame.returnAddress();
    }
    long value = slotValue(at);
    return callAt(at, value).map(call -> call.returnAddress).orElse(value);
  }

  void toCaller(FrameCursor at) {

    Activation known = activationAt(at);
    if (known != null) {
      known.frame.words().forEach(at::uncover);
    }
    at.step(returnAddress(at));
  }

  /** What is active for the running code. */
  StackState state(boolean atEntry) {
    if (byFrame.isEmpty() && setAside.isEmpty() && calls.ofThread().isEmpty()) {
      return StackState.EMPTY;
    }
    long stackPointer = guest.registers().get(guest.isa().registers().stackPointer());
    long pc = guest.registers().pc();
    try {
      FrameCursor at = walk(atEntry);
      for (boolean signalled = false; ; ) {
        stackPointer = at.stackPointer();
        pc = at.pc();
        Optional<StackState> found = signalled ? interruptedCall(stackPointer) : Optional.empty();
        if (found.isPresent() || !at.isDescribed()) {
          return found
              .or(() -> callInProgress(at))
              .orElse(at.isBlocked() ? byAddress(stackPointer, pc) : StackState.EMPTY);
        }
        signalled = at.description().signalFrame();
        found = signalled ? Optional.empty() : stateAt(at);
        if (found.isPresent()) {
          return found.get();
        }
        at.step(slotValue(at));
      }
    } catch (StowawayException damaged) {
      return byAddress(stackPointer, pc);
    }
  }

  private Optional<StackState> stateAt(FrameCursor at) {
    Activation newest = activationAt(at);
    Optional<AbiCall> call = callAt(at, slotValue(at)).filter(each -> each.state != null);
    if (call.isPresent() && (newest == null || newest.sequence < call.get().sequence)) {
      return call.map(AbiCall::state);
    }
    Activation replaced = newest == null && at.slot() != 0 ? byFrame.get(key(at)) : null;
    if (replaced != null) {
      displace(replaced);
    }
    return Optional.ofNullable(newest).map(StackState::from);
  }

  /** A function of the runtime that never returns may have no table, as on Cortex-M. */
  private Optional<StackState> callInProgress(FrameCursor at) {
    Optional<Long> function = guest.code().symbolAt(at.pc()).map(Symbol::address);
    return calls
        .around(at.stackPointer())
        .filter(call -> function.equals(Optional.of(call.entry)))
        .map(call -> call.state);
  }

  /** No table describes a runtime while it installs a landing pad, but its call knows the state. */
  private Optional<StackState> interruptedCall(long stackPointer) {
    List<AbiCall> pending = calls.ofThread();
    for (int i = pending.size() - 1; i >= 0; i--) {
      AbiCall call = pending.get(i);
      long top =
          call.propagation == null ? call.cfa : Math.max(call.cfa, call.propagation.frame.cfa());
      boolean inCall =
          calls.around(stackPointer).isPresent()
              || (stackPointer > call.cfa && stackPointer <= top);
      boolean inHandler =
          stackPointer < call.cfa
              && !byFrame.subMap(stackPointer, false, call.cfa, false).isEmpty();
      if (call.state != null && inCall && !inHandler) {
        return Optional.of(
            new StackState(call.state.newest(), List.copyOf(pending), call.state.blockedAt()));
      }
    }
    return Optional.empty();
  }

  /**
   * After a longjmp another frame may have the same CFA. If the same call has made it, only a slot
   * that was borrowed and is fresh again tells the two apart.
   */
  private @Nullable Activation activationAt(FrameCursor at) {
    if (!setAside.isEmpty() && !at.description().signalFrame()) {
      bringBack(at);
    }
    Activation newest = at.description().signalFrame() ? null : byFrame.get(key(at));
    long value = newest == null ? 0 : slotValue(at);
    if (newest == null || (at.slot() == 0 && value == 0)) {
      return null;
    }
    boolean same =
        value == newest.slotValue
            // The runtime has yet to land there, or has unlinked an exception that it rethrows.
            || (value == newest.frame.returnAddress() ? !newest.landed : isBorrowed(value));
    return same ? newest : null;
  }

  private long key(FrameCursor at) {
    return key(at.cfa(), at.slot(), at.slot() == 0 ? slotValue(at) : 0);
  }

  /**
   * A frame's key is its CFA. On ARM64 a local array ends at its frame's CFA, so the first frame of
   * a fiber that runs on that array has the same one. Its slot is higher, and its key is one less.
   */
  private long key(long cfa, long slot, long unsavedReturnAddress) {
    Activation fiber = byFrame.get(cfa - 1);
    Activation owner = byFrame.get(cfa);
    boolean known =
        fiber != null
            && (slot == 0 ? fiber.slotValue == unsavedReturnAddress : fiber.frame.slot() == slot);
    long ownersSlot = owner == null ? 0 : owner.frame.slot();
    boolean inOwner =
        owner != null
            && ownersSlot != 0
            && slot > ownersSlot
            && strip(word(ownersSlot)) == owner.slotValue;
    return known || inOwner ? cfa - 1 : cfa;
  }

  private Optional<AbiCall> callAt(FrameCursor at, long slotValue) {
    List<AbiCall> here = calls.withFrame(at.cfa());
    return here.isEmpty()
        ? Optional.empty()
        : here.stream()
            .filter(call -> call.returnAddress == slotValue || isBorrowed(slotValue))
            .reduce((older, newer) -> newer.state != null ? newer : older);
  }

  /**
   * The state past a frame that cannot be passed. On the stack that a thread started with,
   * addresses alone say which frames are above. Elsewhere the nearest may be another stack's.
   */
  private StackState byAddress(long stackPointer, long pc) {
    long base = bases.getOrDefault(guest.threadId(), 0L);
    long end = guest.mappingEnd(stackPointer);
    boolean own = stackPointer < base && base <= end;
    Map.Entry<Long, Activation> above = byFrame.ceilingEntry(stackPointer);
    if (above == null || above.getKey() > (own ? base : end)) {
      return StackState.EMPTY;
    }
    return own
        ? StackState.from(above.getValue())
        : new StackState(above.getValue(), List.of(), pc);
  }

  private long slotValue(FrameCursor at) {
    long slot = at.slot();
    return strip(slot == 0 ? at.unsavedReturnAddress() : at.uncovered(slot, word(slot)));
  }

  /** A runtime may leave in a slot the address of data, or of a stub that no call comes before. */
  private boolean isBorrowed(long value) {
    return !tables.get().isReturnAddress(value);
  }

  private long strip(long value) {
    return guest.isa().stripSignature(value);
  }

  private long word(long address) {
    return guest.memory().read(address, guest.isa().wordSize());
  }
}
