package dev.stowaway.simulator.trace;

import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.CortexMException;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.abi.memory.MemoryReader;
import dev.stowaway.traces.format.Note;
import dev.stowaway.unwinder.frames.StackFrame;
import dev.stowaway.unwinder.frames.StackInspector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Notes how stacks change. A walk stops at the first frame that is as it was last noted, provided
 * that the frames outside it still hold what they held: the same frame can be reached by other
 * calls. Looking at those is rationed, so that a deep stack does not make every event slow.
 */
final class StackNotes {
  /** Outer frames that may be looked at: this many in a run, and that many more for each event. */
  private static final long INITIAL_ALLOWANCE = 1_000_000;

  private static final int ALLOWANCE_PER_EVENT = 32;
  private static final int FRAMES_PER_NOTE = 1000;

  /** One walk notes this many frames at most. An endless recursion leaves half a million. */
  private static final int MAX_NEW_FRAMES = 20_000;

  /** A stack as the trace has it, outermost frame first. */
  private static final class Stack {
    final long base;
    final List<Seen> frames = new ArrayList<>();
    final Map<Long, Integer> slots = new HashMap<>();
    int thread;
    int displacedSlots;
    boolean ofTask;
    boolean suspended;
    boolean cut;

    Stack(long base) {
      this.base = base;
    }
  }

  private record Seen(Note.Frame frame, boolean displaced, boolean ofHandler) {}

  private record Place(Stack stack, int index) {}

  private final Isa isa;
  private final MemoryReader memory;
  private final StackInspector inspector;
  private final Consumer<Note.Stack> out;
  private final Map<Long, Stack> byBase = new HashMap<>();
  private final Map<Integer, Stack> byThread = new HashMap<>();
  private final Map<Long, Place> byCfa = new HashMap<>();
  private final Map<Integer, Stack> byTask = new HashMap<>();
  private long allowance = INITIAL_ALLOWANCE;

  StackNotes(Guest guest, StackInspector inspector, Consumer<Note.Stack> out) {
    this.isa = guest.isa();
    this.memory = guest.memory();
    this.inspector = inspector;
    this.out = out;
  }

  /** Notes a thread's stack, in which {@code writtenSlot}, unless 0, has just changed. */
  void update(int thread, Registers registers, long writtenSlot) {
    allowance += ALLOWANCE_PER_EVENT;
    Walk walk = new Walk(writtenSlot);
    inspector.walk(registers, walk::visit);
    List<Seen> inner = walk.inner;
    Collections.reverse(inner);
    if (walk.unchanged != null) {
      change(thread, walk.unchanged.stack(), walk.unchanged.index() + 1, inner);
    } else if (!inner.isEmpty()) {
      Note.Frame outermost = inner.get(0).frame();
      long base = outermost.cfa() != 0 ? outermost.cfa() : outermost.stackPointer();
      Stack stack = byBase.computeIfAbsent(base, Stack::new);
      stack.cut = walk.cut;
      change(thread, stack, 0, inner);
    }
  }

  /** Whether an address is the return-address slot of one of a thread's frames. */
  boolean hasSlot(int thread, long address) {
    Stack stack = byThread.get(thread);
    return stack != null && stack.slots.containsKey(address);
  }

  /** Keeps the stack that a thread is on as a task's only one, unless it is a handler's. */
  void keep(int thread, int task) {
    Stack stack = byThread.get(thread);
    if (stack == null || stack.frames.stream().limit(2).anyMatch(Seen::ofHandler)) {
      return;
    }
    stack.ofTask = true;
    Stack old = byTask.put(task, stack);
    if (old != null && old != stack) {
      old.ofTask = false;
      forget(old);
    }
  }

  /** Keeps the stack that a thread is about to leave, until a thread comes back to it. */
  void suspend(int thread) {
    Stack stack = byThread.get(thread);
    if (stack != null) {
      stack.suspended = true;
    }
  }

  /** Forgets the stack that a thread was on, unless it has a new thread. */
  void leave(int thread) {
    Stack stack = byThread.remove(thread);
    if (stack != null && stack.thread == thread) {
      forget(stack);
    }
  }

  /** A stack is still shown while it is a task's or a suspended fiber's, or holds a record. */
  private void forget(Stack stack) {
    if (!stack.ofTask
        && !stack.suspended
        && stack.displacedSlots == 0
        && byBase.remove(stack.base, stack)) {
      truncate(stack, 0);
      out.accept(new Note.Stack(stack.thread, stack.base, 0, 0, List.of(), null));
    }
  }

  private void change(int thread, Stack stack, int kept, List<Seen> inner) {
    boolean moved = byThread.get(thread) != stack || stack.thread != thread;
    if (moved) {
      leave(thread);
      byThread.remove(stack.thread, stack);
      byThread.put(thread, stack);
      stack.thread = thread;
      stack.suspended = false;
    }
    int oldDepth = stack.frames.size();
    int first = kept;
    int end = kept + inner.size();
    while (first < Math.min(end, oldDepth)
        && stack.frames.get(first).equals(inner.get(first - kept))) {
      first++;
    }
    while (end > first
        && end <= oldDepth
        && stack.frames.get(end - 1).equals(inner.get(end - 1 - kept))) {
      end--;
    }
    truncate(stack, kept);
    inner.forEach(seen -> push(stack, seen));
    if (moved || first < end || stack.frames.size() != oldDepth) {
      report(stack, first, end);
    }
  }

  private void report(Stack stack, int first, int end) {
    int from = first;
    do {
      int to = Math.min(end, from + FRAMES_PER_NOTE);
      List<Note.Frame> frames = stack.frames.subList(from, to).stream().map(Seen::frame).toList();
      Boolean cut = stack.cut ? true : null;
      out.accept(new Note.Stack(stack.thread, stack.base, stack.frames.size(), from, frames, cut));
      from = to;
    } while (from < end);
  }

  private void push(Stack stack, Seen seen) {
    byCfa.put(seen.frame().cfa(), new Place(stack, stack.frames.size()));
    stack.slots.putIfAbsent(seen.frame().slot(), stack.frames.size());
    stack.frames.add(seen);
    stack.displacedSlots += seen.displaced() ? 1 : 0;
  }

  private void truncate(Stack stack, int depth) {
    for (int index = stack.frames.size() - 1; index >= depth; index--) {
      Seen seen = stack.frames.remove(index);
      byCfa.remove(seen.frame().cfa(), new Place(stack, index));
      stack.slots.remove(seen.frame().slot(), index);
      stack.displacedSlots -= seen.displaced() ? 1 : 0;
    }
  }

  /** One walk, from the innermost frame to the first from which on nothing has changed. */
  private final class Walk {
    final List<Seen> inner = new ArrayList<>();
    @Nullable Place unchanged;
    boolean cut;
    private final long writtenSlot;
    private @Nullable Place stale;

    Walk(long writtenSlot) {
      this.writtenSlot = writtenSlot;
    }

    boolean visit(StackFrame frame) {
      Seen seen = see(frame);
      Place place = byCfa.get(frame.cfa());
      if (place != null
          && place.stack().frames.get(place.index()).equals(seen)
          && isIntactOutside(place)) {
        unchanged = place;
        return false;
      }
      cut = inner.size() == MAX_NEW_FRAMES;
      return !cut && inner.add(seen);
    }

    private boolean isIntactOutside(Place place) {
      if (stale != null && stale.stack() == place.stack() && stale.index() < place.index()) {
        return false;
      }
      for (int index = place.index() - 1; index >= 0; index--) {
        Note.Frame frame = place.stack().frames.get(index).frame();
        if (allowance > 0) {
          allowance--;
        } else if (frame.slot() > writtenSlot) {
          break;
        }
        if (!isIntact(frame)) {
          stale = new Place(place.stack(), index);
          return false;
        }
      }
      return true;
    }
  }

  private Seen see(StackFrame frame) {
    List<Note.Saved> saved = new ArrayList<>(frame.saved().size());
    for (StackFrame.SavedRegister each : frame.saved()) {
      String name = isa.registers().name(each.register());
      saved.add(new Note.Saved(name, each.address(), each.value()));
    }
    return new Seen(
        new Note.Frame(
            frame.pc(), frame.cfa(), frame.stackPointer(), frame.slot(), frame.slotValue(), saved),
        isa.stripSignature(frame.slotValue()) != frame.returnAddress(),
        CortexMException.isReturn(frame.returnAddress()));
  }

  private boolean isIntact(Note.Frame frame) {
    // A saved double may be longer than a word, and then its first word has to do.
    int spareBits = Long.SIZE - Byte.SIZE * isa.wordSize();
    try {
      for (Note.Saved saved : frame.saved()) {
        if ((word(saved.address()) ^ saved.value()) << spareBits != 0) {
          return false;
        }
      }
      return frame.slot() == 0 || word(frame.slot()) == frame.value();
    } catch (MemoryFault unmapped) {
      return false;
    }
  }

  private long word(long address) {
    return memory.read(address, isa.wordSize());
  }
}
