package dev.stowaway.traces.state;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.isa.CortexMException;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.Step;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a run looks like after the entries that have been {@linkplain #apply applied}: its text,
 * stacks, records and exceptions. It grows with the guest's state, and not with the trace. The
 * collections that it returns are views, which later entries change.
 */
public final class TraceState {
  /**
   * A stack, its outermost frame first, as it was last seen.
   *
   * @param thread the thread that last ran on it
   */
  public record Stack(long base, int thread, List<Note.Frame> frames) {}

  /** A record that is linked into {@code slot}, where it stands for {@code displaced}. */
  public record LiveRecord(
      long address, long exception, long slot, long displaced, boolean caught) {}

  private final Map<String, List<AddressRange>> text = new LinkedHashMap<>();
  private final Map<Long, Note.Code> code = new HashMap<>();
  private final Map<Long, Stack> stacks = new LinkedHashMap<>();
  private final Map<Integer, Long> stackOfThread = new TreeMap<>();
  private final Map<Long, LiveRecord> records = new LinkedHashMap<>();
  private final TracedExceptions exceptions = new TracedExceptions();
  private List<Note.Word> borrowed = List.of();
  private int runningThread = 1;
  private final Map<Long, String> owners = new HashMap<>();
  private int runningTask;
  private boolean hasTasks;

  public void apply(Entry entry) {
    if (entry instanceof Note.Code note) {
      code.put(note.address(), note);
    } else if (entry instanceof Note.Stack change) {
      change(change);
    } else if (entry instanceof Note.Borrowed note) {
      borrowed = note.words();
    } else if (entry instanceof Step step) {
      runningThread = step.thread();
      exceptions.apply(step.event());
      applyToMachine(step.event());
      applyToRecords(step.event());
      stackOf(step.thread()).ifPresent(this::findOwner);
    }
  }

  /** The text ranges of each loaded object, by its name. */
  public Map<String, List<AddressRange>> text() {
    return Collections.unmodifiableMap(text);
  }

  public Optional<Note.Code> code(long address) {
    return Optional.ofNullable(code.get(address));
  }

  public int runningThread() {
    return runningThread;
  }

  /**
   * The track of the step that was applied last. Each thread and each task has one, and a handler
   * shares that of what it interrupted. Firmware has only thread 1, so its tasks follow that.
   */
  public int trackOf(Step step) {
    return step.thread() + runningTask;
  }

  public int runningTrack() {
    return runningThread + runningTask;
  }

  /** As in "thread 2" or "task 1". Thread 1 is task 0 from the first task switch on. */
  public String trackName(int track) {
    return hasTasks ? "task " + (track - 1) : "thread " + track;
  }

  /** Who runs on a stack of firmware, as in "Task 1". Empty for a thread's or a fiber's. */
  public Optional<String> ownerOf(Stack stack) {
    return Optional.ofNullable(owners.get(stack.base()));
  }

  /** The stacks of the threads and tasks, and those of suspended fibers that hold a record. */
  public List<Stack> stacks() {
    return stacks.values().stream().map(TraceState::view).toList();
  }

  /** The stack that a thread is on. */
  public Optional<Stack> stackOf(int thread) {
    return Optional.ofNullable(stackOfThread.get(thread)).map(stacks::get).map(TraceState::view);
  }

  /** False if the stack's thread has switched to another stack, as when it leaves a fiber. */
  public boolean isInUse(Stack stack) {
    return Long.valueOf(stack.base()).equals(stackOfThread.get(stack.thread()));
  }

  /** The live records, oldest first. */
  public Collection<LiveRecord> records() {
    return Collections.unmodifiableCollection(records.values());
  }

  /** The words, other than return-address slots, that records were stashed in. */
  public List<Note.Word> borrowed() {
    return borrowed;
  }

  /** The live record that a slot's value, signed or not, points to. */
  public Optional<LiveRecord> recordIn(long value) {
    return Optional.ofNullable(records.get(withoutSignature(value)));
  }

  public TracedExceptions exceptions() {
    return exceptions;
  }

  private static Stack view(Stack stack) {
    return new Stack(stack.base(), stack.thread(), Collections.unmodifiableList(stack.frames()));
  }

  /** If lines were deleted from the trace, a change may not fit. Applies the part that does. */
  private void change(Note.Stack change) {
    Stack old = stacks.get(change.base());
    if (old != null) {
      stackOfThread.remove(old.thread(), old.base());
    }
    if (change.depth() <= 0) {
      stacks.remove(change.base());
      owners.remove(change.base());
      return;
    }
    List<Note.Frame> frames = old == null ? new ArrayList<>() : old.frames();
    int index = Math.max(0, Math.min(change.first(), frames.size()));
    for (Note.Frame frame : change.frames()) {
      if (index < frames.size()) {
        frames.set(index, frame);
      } else {
        frames.add(frame);
      }
      index++;
    }
    frames.subList(Math.min(change.depth(), frames.size()), frames.size()).clear();
    stacks.put(change.base(), new Stack(change.base(), change.thread(), frames));
    stackOfThread.put(change.thread(), change.base());
  }

  private void applyToMachine(Event event) {
    if (event instanceof MachineEvent.Load load) {
      text.put(load.object(), load.text());
    } else if (event instanceof MachineEvent.Unload unload) {
      text.remove(unload.object());
    } else if (event instanceof MachineEvent.ThreadSwitch change) {
      runningThread = change.to();
    } else if (event instanceof MachineEvent.TaskSwitch change) {
      if (!hasTasks) {
        stacks.values().forEach(stack -> owners.putIfAbsent(stack.base(), "Task " + change.from()));
      }
      runningTask = change.to();
      hasTasks = true;
      // A new task may have the stack of one that has ended.
      stackOf(runningThread).ifPresent(stack -> owners.remove(stack.base()));
    }
  }

  /** The name is kept, since a record may later take the place of a handler's EXC_RETURN. */
  private void findOwner(Stack stack) {
    if (!stack.frames().isEmpty() && CortexMException.isReturn(stack.frames().get(0).value())) {
      owners.put(stack.base(), "Interrupt handler");
    } else if (hasTasks) {
      owners.computeIfAbsent(stack.base(), base -> "Task " + runningTask);
    }
  }

  private void applyToRecords(Event event) {
    if (event instanceof UnwindEvent.Stash e) {
      records.put(
          e.record(), new LiveRecord(e.record(), e.exception(), e.slot(), e.displaced(), false));
    } else if (event instanceof UnwindEvent.BeginCatch e) {
      markCaught(e.record());
    } else if (event instanceof UnwindEvent.Terminate e) {
      // The terminate handler has the exception as its current one, with no catch begun.
      records.values().stream()
          .filter(record -> record.exception() == e.exception())
          .reduce((older, newer) -> newer)
          .ifPresent(record -> markCaught(record.address()));
    } else if (event instanceof UnwindEvent.Abandon e) {
      records.remove(e.record());
    } else if (event instanceof UnwindEvent.Restore e) {
      records.remove(e.record());
      if (e.to() == UnwindEvent.Destination.NEWER_RECORD) {
        relink(e);
      }
    }
  }

  private void markCaught(long record) {
    records.computeIfPresent(
        record, (at, r) -> new LiveRecord(at, r.exception(), r.slot(), r.displaced(), true));
  }

  /** If a newer record displaced the removed one, it inherits the removed one's displaced value. */
  private void relink(UnwindEvent.Restore restore) {
    records.replaceAll(
        (at, r) ->
            r.slot() == restore.slot() && withoutSignature(r.displaced()) == restore.record()
                ? new LiveRecord(at, r.exception(), r.slot(), restore.value(), r.caught())
                : r);
  }

  /** No user address of any ISA has more bits than one of ARM64. */
  private static long withoutSignature(long value) {
    return Isa.ARM64.stripSignature(value);
  }
}
