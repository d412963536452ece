package dev.stowaway.simulator.debug;

import dev.stowaway.emulator.debug.DebugPort;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/** What the user has changed in a run, so that each later run is changed in the same places. */
final class History {
  /**
   * The changes at one position.
   *
   * @param pc the running thread's before any of them
   * @param previous the position that a step back led to
   */
  private record Edits(long pc, long stackPointer, long previous, List<Consumer<DebugPort>> all) {}

  /**
   * Where a thread stood when gdb began a call, as for {@code print e.what()}.
   *
   * @param atSignal whether the instruction there had not been reached
   */
  private record Caller(long pc, long stackPointer, boolean atSignal) {}

  private final NavigableMap<Long, Edits> edits = new TreeMap<>();
  private final NavigableMap<Long, Caller> callers = new TreeMap<>();
  private final NavigableSet<Long> discardedSignals = new TreeSet<>();

  /** The end of each such call that is over, by its start. */
  private final NavigableMap<Long, Long> calls = new TreeMap<>();

  private final Runnable onNewFuture;

  /** The action is run when what was to come after the present position no longer holds. */
  History(Runnable onNewFuture) {
    this.onNewFuture = onNewFuture;
  }

  /** Makes a change now, and in each later run. */
  void edit(DebugPort port, long previous, Consumer<DebugPort> change) {
    forgetAfter(port.position());
    edits
        .computeIfAbsent(
            port.position(),
            unused -> new Edits(port.pc(), port.stackPointer(), previous, new ArrayList<>()))
        .all()
        .add(change);
    change.accept(port);
  }

  void discardSignal(DebugPort port, boolean discard) {
    long position = port.position();
    if (discard ? discardedSignals.add(position) : discardedSignals.remove(position)) {
      forgetAfter(position);
    }
    port.discardSignal(discard);
  }

  /** Makes the changes of the present position again, and returns whether it has any. */
  boolean repeat(DebugPort port) {
    port.discardSignal(discardsSignalAt(port.position()));
    Edits here = edits.get(port.position());
    if (here != null) {
      here.all().forEach(change -> change.accept(port));
    }
    return here != null;
  }

  boolean discardsSignalAt(long position) {
    return discardedSignals.contains(position);
  }

  long nextEditAfter(long position) {
    return Objects.requireNonNullElse(edits.higherKey(position), Long.MAX_VALUE);
  }

  /**
   * The run is to go on. gdb begins a call by lowering the stack pointer, and ends it by putting
   * the thread back where it was.
   */
  void noteCalls(DebugPort port, boolean atSignal) {
    long now = port.position();
    Edits here = edits.get(now);
    if (here == null) {
      return;
    }
    Optional<Map.Entry<Long, Caller>> ended =
        callers.headMap(now, false).descendingMap().entrySet().stream()
            .filter(each -> !isInCall(each.getKey()))
            .filter(each -> each.getValue().pc() == port.pc())
            .filter(each -> each.getValue().stackPointer() == port.stackPointer())
            .findFirst();
    if (ended.isEmpty()) {
      if (port.stackPointer() < here.stackPointer()) {
        callers.put(now, new Caller(here.pc(), here.stackPointer(), atSignal));
      }
      return;
    }
    if (atSignal) {
      // On x86-64 such a call returns to a breakpoint on the stack, which is not executable.
      discardSignal(port, true);
    }
    if (!ended.get().getValue().atSignal()) {
      edit(port, here.previous(), DebugPort::resumeInstruction);
    }
    calls.put(ended.get().getKey(), atSignal ? now + 1 : now);
    edits.put(now, new Edits(port.pc(), port.stackPointer(), here.previous(), here.all()));
  }

  /** Such positions are part of the run, but nothing stops there. */
  boolean isInCall(long position) {
    Map.Entry<Long, Long> call = calls.floorEntry(position);
    return call != null && position < call.getValue();
  }

  /** The position itself or, if it is in a call by gdb, the one before that call. */
  long outsideCalls(long position) {
    long outside = position;
    while (isInCall(outside)) {
      outside = Objects.requireNonNull(edits.get(calls.floorKey(outside))).previous();
    }
    return outside;
  }

  private void forgetAfter(long position) {
    edits.tailMap(position, false).clear();
    callers.tailMap(position, false).clear();
    discardedSignals.tailSet(position, false).clear();
    calls.values().removeIf(end -> end > position);
    onNewFuture.run();
  }
}
