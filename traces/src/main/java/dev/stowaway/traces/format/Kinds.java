package dev.stowaway.traces.format;

import dev.stowaway.abi.event.BreakerEvent;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.event.UnwindEvent;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** The kinds of line in one sealed family of records, by the names that traces give them. */
public final class Kinds<T> {
  /** These names are part of format version 1, and must stay even if a record is renamed. */
  private static final Map<Class<?>, String> NAMES =
      Map.ofEntries(
          Map.entry(UnwindEvent.Throw.class, "throw"),
          Map.entry(UnwindEvent.Rethrow.class, "rethrow"),
          Map.entry(UnwindEvent.SearchFrame.class, "search-frame"),
          Map.entry(UnwindEvent.Stash.class, "stash"),
          Map.entry(UnwindEvent.Landing.class, "landing"),
          Map.entry(UnwindEvent.SlotTest.class, "slot-test"),
          Map.entry(UnwindEvent.Restore.class, "restore"),
          Map.entry(UnwindEvent.BeginCatch.class, "begin-catch"),
          Map.entry(UnwindEvent.EndCatch.class, "end-catch"),
          Map.entry(UnwindEvent.Query.class, "query"),
          Map.entry(UnwindEvent.WriteGlobals.class, "write-globals"),
          Map.entry(UnwindEvent.CallPersonality.class, "call-personality"),
          Map.entry(UnwindEvent.Release.class, "release"),
          Map.entry(UnwindEvent.Abandon.class, "abandon"),
          Map.entry(UnwindEvent.Terminate.class, "terminate"),
          Map.entry(UnwindEvent.BlockedWalk.class, "blocked-walk"),
          Map.entry(MachineEvent.Load.class, "load"),
          Map.entry(MachineEvent.Unload.class, "unload"),
          Map.entry(MachineEvent.ThreadStart.class, "thread-start"),
          Map.entry(MachineEvent.ThreadSwitch.class, "thread-switch"),
          Map.entry(MachineEvent.ThreadExit.class, "thread-exit"),
          Map.entry(MachineEvent.Signal.class, "signal"),
          Map.entry(MachineEvent.HandlerEntry.class, "handler-entry"),
          Map.entry(MachineEvent.TaskSwitch.class, "task-switch"),
          Map.entry(MachineEvent.FiberSwitch.class, "fiber-switch"),
          Map.entry(MachineEvent.Output.class, "output"),
          Map.entry(MachineEvent.Input.class, "input"),
          Map.entry(MachineEvent.UnknownSystemCall.class, "unknown-system-call"),
          Map.entry(BreakerEvent.WorkPosted.class, "work-posted"),
          Map.entry(BreakerEvent.WorkStarted.class, "work-started"),
          Map.entry(BreakerEvent.WorkDelayed.class, "work-delayed"),
          Map.entry(BreakerEvent.WorkDropped.class, "work-dropped"),
          Map.entry(BreakerEvent.BitsMoved.class, "bits-moved"),
          Map.entry(BreakerEvent.MaskChanged.class, "mask-changed"),
          Map.entry(BreakerEvent.WaitRefused.class, "wait-refused"),
          Map.entry(BreakerEvent.VersionNoticed.class, "version-noticed"),
          Map.entry(BreakerEvent.Polled.class, "polled"),
          Map.entry(Note.Stack.class, "stack"),
          Map.entry(Note.Code.class, "code"),
          Map.entry(Note.Borrowed.class, "borrowed"),
          Map.entry(Note.Thrown.class, "thrown"),
          Map.entry(Note.Bases.class, "bases"),
          Map.entry(Note.Destructor.class, "destructor"),
          Map.entry(Note.Freed.class, "freed"),
          Map.entry(Note.Library.class, "library"),
          Map.entry(Note.LibraryFolder.class, "library-folder"),
          Map.entry(Note.File.class, "file"),
          Map.entry(Note.Contents.class, "contents"),
          Map.entry(Note.Embedded.class, "embedded"),
          Map.entry(Outcome.Exited.class, "exited"),
          Map.entry(Outcome.Killed.class, "killed"),
          Map.entry(Outcome.Deadlocked.class, "deadlocked"),
          Map.entry(Outcome.LimitReached.class, "limit-reached"),
          Map.entry(Outcome.Unsupported.class, "unsupported"));

  public static final Kinds<Event> EVENTS = new Kinds<>("event", Event.class);
  public static final Kinds<Note> NOTES = new Kinds<>("note", Note.class);
  public static final Kinds<Outcome> OUTCOMES = new Kinds<>("outcome", Outcome.class);

  private final String field;
  private final Class<T> family;
  private final Map<String, Class<? extends T>> types = new LinkedHashMap<>();

  private Kinds(String field, Class<T> family) {
    this.field = field;
    this.family = family;
    collect(family);
  }

  public static String nameOf(Object value) {
    return nameOfType(value.getClass());
  }

  /** The JSON field that holds the kind. */
  String field() {
    return field;
  }

  public Set<String> names() {
    return Collections.unmodifiableSet(types.keySet());
  }

  Optional<Class<? extends T>> type(String name) {
    return Optional.ofNullable(types.get(name));
  }

  private static String nameOfType(Class<?> type) {
    return Objects.requireNonNull(NAMES.get(type), () -> type + " needs a name in Kinds.NAMES");
  }

  private void collect(Class<? extends T> type) {
    if (type.isRecord()) {
      types.put(nameOfType(type), type);
      return;
    }
    for (Class<?> member : type.getPermittedSubclasses()) {
      collect(member.asSubclass(family));
    }
  }
}
