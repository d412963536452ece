package dev.stowaway.traces.state;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.isa.CortexMException;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.Header;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.Step;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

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
   * @param cut whether it has more frames outside these
   */
  public record Stack(long base, int thread, List<Note.Frame> frames, boolean cut) {}

  private static final String LESSON = "lesson:";

  /** How far out from the innermost frame a library's caller is looked for. */
  private static final int MAX_LIBRARY_FRAMES = 64;

  /** A record that is linked into {@code slot}, where it stands for {@code displaced}. */
  public record LiveRecord(
      long address, long exception, long slot, long displaced, boolean caught) {}

  private final Map<String, List<AddressRange>> text = new LinkedHashMap<>();
  private final Map<Long, Note.Code> code = new HashMap<>();
  private final Map<Long, List<Level>> levels = new HashMap<>();
  private final Map<Long, Stack> stacks = new LinkedHashMap<>();
  private final Map<Integer, Long> stackOfThread = new TreeMap<>();
  private final Map<Long, LiveRecord> records = new LinkedHashMap<>();
  private final TracedExceptions exceptions = new TracedExceptions();
  private final Hierarchy hierarchy = new Hierarchy();
  private final Tracks tracks = new Tracks();
  private final TracedPropagations propagations = new TracedPropagations(this);
  private final Map<Long, String> owners = new HashMap<>();
  private final boolean isLesson;
  private final String scheme;
  private final long addressMask;
  private List<Note.Word> borrowed = List.of();

  /** For the events of a live run, which has no header. */
  public TraceState() {
    isLesson = false;
    scheme = "";
    addressMask = -1;
  }

  public TraceState(Header header) {
    isLesson = header.program().startsWith(LESSON);
    scheme = header.scheme();
    addressMask = Isa.named(header.isa()).map(isa -> isa.stripSignature(-1)).orElse(-1L);
  }

  public void apply(Entry entry) {
    if (entry instanceof Note.Code note) {
      code.put(note.address(), note);
      levels.put(note.address(), Level.of(note, isLesson));
    } else if (entry instanceof Note.Stack change) {
      change(change);
    } else if (entry instanceof Note.Borrowed note) {
      borrowed = note.words();
    } else if (entry instanceof Note.Bases note) {
      hierarchy.add(note);
    } else if (entry instanceof Note.Destructor note) {
      propagations.apply(note);
    } else if (entry instanceof Note.Thrown note) {
      exceptions.announce(note);
    } else if (entry instanceof Step step) {
      exceptions.apply(step.event());
      applyToMachine(step.event());
      tracks.apply(step);
      applyToRecords(step.event());
      propagations.apply(step);
      stackOf(step.thread()).ifPresent(this::findOwner);
    }
  }

  /** Whether a stash has found no word for its record, so that nothing can find that again. */
  public boolean hasNoPlace(UnwindEvent.Stash stash) {
    return stash.slot() == 0 && scheme.equals("saved-register");
  }

  /** The text ranges of each loaded object, by its name. */
  public Map<String, List<AddressRange>> text() {
    return Collections.unmodifiableMap(text);
  }

  public Optional<Note.Code> code(long address) {
    return Optional.ofNullable(code.get(address));
  }

  /** The functions at an address, the innermost first. None if the trace does not describe it. */
  public List<Level> levels(long address) {
    return levels.getOrDefault(address, List.of());
  }

  /** The innermost line of the user's program at an address. */
  public Optional<Level> ownLevel(long address) {
    return levels(address).stream().filter(Level::isOwn).findFirst();
  }

  /** The same or, in a library, the nearest such line among the running stack's callers. */
  public Optional<Level> ownCaller(long address) {
    List<Note.Frame> frames = runningFrames();
    return ownLevel(address)
        .or(
            () ->
                IntStream.range(0, Math.min(frames.size(), MAX_LIBRARY_FRAMES))
                    .mapToObj(index -> ownLevel(frames.get(frames.size() - 1 - index).pc()))
                    .flatMap(Optional::stream)
                    .findFirst());
  }

  /** The actions of the call site that covers an address. */
  public List<Note.Action> actionsAt(long address) {
    return code(address).map(Note.Code::callSite).map(Note.CallSite::actions).orElse(List.of());
  }

  public Tracks tracks() {
    return tracks;
  }

  public Hierarchy hierarchy() {
    return hierarchy;
  }

  public TracedPropagations propagations() {
    return propagations;
  }

  /** The frames of the running thread's stack, the outermost first. */
  public List<Note.Frame> runningFrames() {
    return stackOf(tracks.runningThread()).map(Stack::frames).orElse(List.of());
  }

  /** Who runs on a stack, as in "Task 1" or "Fiber 2". Empty for a thread that is on it. */
  public Optional<String> ownerOf(Stack stack) {
    boolean leftForFiber = !isInUse(stack) && tracks.fiberOf(stack.thread()) != 0;
    return Optional.ofNullable(
        owners.getOrDefault(stack.base(), leftForFiber ? "Thread " + stack.thread() : null));
  }

  /** The stacks of the threads, tasks and fibers, and any other that holds a record. */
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
    return new Stack(
        stack.base(), stack.thread(), Collections.unmodifiableList(stack.frames()), stack.cut());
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
    boolean cut = Objects.requireNonNullElse(change.cut(), false);
    stacks.put(change.base(), new Stack(change.base(), change.thread(), frames, cut));
    stackOfThread.put(change.thread(), change.base());
  }

  private void applyToMachine(Event event) {
    if (event instanceof MachineEvent.Load load) {
      text.put(load.object(), load.text());
    } else if (event instanceof MachineEvent.Unload unload) {
      text.remove(unload.object());
    } else if (event instanceof MachineEvent.TaskSwitch change) {
      if (!tracks.hasTasks()) {
        stacks.values().forEach(stack -> owners.putIfAbsent(stack.base(), "Task " + change.from()));
      }
      // A new task may have the stack of one that has ended.
      stackOf(tracks.runningThread()).ifPresent(stack -> owners.remove(stack.base()));
    }
  }

  /** The name is kept, since a record may later take the place of a handler's EXC_RETURN. */
  private void findOwner(Stack stack) {
    if (!stack.frames().isEmpty() && CortexMException.isReturn(stack.frames().get(0).value())) {
      owners.put(stack.base(), "Interrupt handler");
    } else if (tracks.hasTasks()) {
      owners.computeIfAbsent(stack.base(), base -> "Task " + tracks.task());
    } else if (tracks.fiberOf(stack.thread()) != 0) {
      owners.put(stack.base(), "Fiber " + tracks.fiberOf(stack.thread()));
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

  private long withoutSignature(long value) {
    return value & addressMask;
  }
}
