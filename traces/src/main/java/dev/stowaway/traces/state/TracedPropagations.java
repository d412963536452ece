package dev.stowaway.traces.state;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.traces.format.EventFields;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.state.TracedExceptions.Thrown;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Follows each exception from a throw or rethrow to its handler, or to {@code std::terminate}. */
public final class TracedPropagations {
  private static final String CLANG_HELPER = "__clang_call_terminate";

  /** A call in a frame. */
  private record Call(long pc, long cfa) {}

  private static final class Propagation {
    final Thrown exception;
    final long thrownAt;
    boolean searched;

    /** The first call on its way that must not throw. */
    @Nullable Call barrier;

    UnwindEvent.@Nullable Landing landing;
    Note.@Nullable Clause removedHandler;
    String destructor = "";
    boolean caughtToTerminate;

    Propagation(Thrown exception, long thrownAt) {
      this.exception = exception;
      this.thrownAt = thrownAt;
    }
  }

  private final TraceState state;

  /** For each track, the newest first. A destructor or a terminate handler may throw another. */
  private final Map<Integer, Deque<Propagation>> byTrack = new HashMap<>();

  private Deque<Propagation> open = new ArrayDeque<>();
  private final Set<Integer> terminating = new HashSet<>();
  private boolean inTerminateHandler;
  private @Nullable Termination first;
  private @Nullable Termination last;

  TracedPropagations(TraceState state) {
    this.state = state;
  }

  /** The first call of {@code std::terminate}. A terminate handler may cause more. */
  public Optional<Termination> firstTermination() {
    return Optional.ofNullable(first);
  }

  public Optional<Termination> lastTermination() {
    return Optional.ofNullable(last);
  }

  /** Whether the running track called {@code std::terminate} before the last event. */
  public boolean isInTerminateHandler() {
    return inTerminateHandler;
  }

  /** Whether the last {@code begin-catch} only prepares for {@code std::terminate}. */
  public boolean caughtToTerminate() {
    return !open.isEmpty() && open.element().caughtToTerminate;
  }

  /** Whether the trace shows the search for the newest exception in flight. */
  public boolean wasSearched() {
    return !open.isEmpty() && open.element().searched;
  }

  /** Whether the newest exception has reached a call that must not throw. */
  public boolean isStopped() {
    return !open.isEmpty() && open.element().barrier != null;
  }

  /** The exceptions of the running track that no handler has taken. */
  public List<Thrown> inFlight() {
    return open.stream().map(each -> each.exception).toList();
  }

  /** The older exception whose landing pad is running in a frame. */
  public Optional<Thrown> unwindingIn(long cfa) {
    return landedIn(cfa).map(each -> each.exception);
  }

  /** Whether the search has come to a call that must not throw. */
  public boolean isBarrier(UnwindEvent.SearchFrame event) {
    return switch (event.decision()) {
      case TERMINATE -> true;
      case CLEANUP -> mustNotThrow(event.pc());
      case HANDLER -> event.catchType().isEmpty() && mustNotThrow(event.pc());
      default -> false;
    };
  }

  /** Whether a landing is on its way to {@code std::terminate}. */
  public boolean isBarrier(UnwindEvent.Landing event) {
    return mustNotThrow(event.pc())
        && state.actionsAt(event.pc()).stream()
            .noneMatch(each -> each.selector() == event.selector() && !each.types().isEmpty());
  }

  private boolean mustNotThrow(long pc) {
    return state.code(pc).map(Note.Code::noexcept).isPresent();
  }

  void apply(Note.Destructor note) {
    if (!open.isEmpty()) {
      open.element().destructor = note.function();
    }
  }

  void apply(Step step) {
    open = byTrack.computeIfAbsent(state.tracks().running(), track -> new ArrayDeque<>());
    inTerminateHandler = terminating.contains(state.tracks().running());
    Event event = step.event();
    Propagation newest = open.peek();
    if (event instanceof UnwindEvent.Throw || event instanceof UnwindEvent.Rethrow) {
      state
          .exceptions()
          .of(event)
          .ifPresent(e -> open.push(new Propagation(e, EventFields.pc(event))));
    } else if (event instanceof UnwindEvent.Terminate e) {
      last = newest == null ? reported(step, e) : explain(step, e, newest);
      terminating.add(state.tracks().running());
      first = first == null ? last : first;
    } else if (newest != null && isAbout(newest, event)) {
      follow(newest, event);
    }
  }

  private static boolean isAbout(Propagation propagation, Event event) {
    return propagation.exception.address() == EventFields.exception(event);
  }

  private void follow(Propagation newest, Event event) {
    if (event instanceof UnwindEvent.SearchFrame e) {
      newest.searched = true;
      if (newest.barrier == null && isBarrier(e)) {
        newest.barrier = new Call(e.pc(), e.cfa());
      }
      if (newest.removedHandler == null) {
        newest.removedHandler = state.code(e.pc()).map(Note.Code::removedHandler).orElse(null);
      }
    } else if (event instanceof UnwindEvent.Landing e) {
      newest.landing = e;
      newest.destructor = "";
      if (newest.barrier == null && isBarrier(e)) {
        newest.barrier = new Call(e.pc(), e.cfa());
      }
    } else if (event instanceof UnwindEvent.BeginCatch e) {
      begin(newest, e);
    } else if (event instanceof UnwindEvent.Abandon && newest.landing != null) {
      open.pop();
    }
  }

  /** A runtime or a compiler's helper begins a catch, so that the terminate handler has one. */
  private void begin(Propagation newest, UnwindEvent.BeginCatch event) {
    UnwindEvent.Landing landing = newest.landing;
    boolean chosen = landing != null && landing.selector() != 0;
    boolean helper =
        state.code(event.pc()).filter(c -> c.function().equals(CLANG_HELPER)).isPresent();
    if (helper && landing != null && newest.barrier == null) {
      newest.barrier = new Call(landing.pc(), landing.cfa());
    }
    newest.caughtToTerminate =
        helper
            || (landing != null && isBarrier(landing))
            || (!chosen && state.levels(event.pc()).stream().noneMatch(Level::isOwn));
    if (!newest.caughtToTerminate) {
      open.pop();
    }
  }

  private Termination explain(Step step, UnwindEvent.Terminate event, Propagation newest) {
    if (!isCausedBy(event, newest)) {
      return reported(step, event);
    }
    List<Note.Frame> passed = newest.searched ? List.of() : framesOutside(newest);
    Optional<Call> barrier =
        Optional.ofNullable(newest.barrier)
            .or(
                () ->
                    passed.stream()
                        .filter(frame -> mustNotThrow(frame.pc()))
                        .map(frame -> new Call(frame.pc(), frame.cfa()))
                        .findFirst());
    if (barrier.isEmpty() && event.reason() != UnwindEvent.TerminateReason.NOEXCEPT) {
      Optional<Note.Clause> removed =
          passed.stream()
              .flatMap(frame -> state.code(frame.pc()).map(Note.Code::removedHandler).stream())
              .findFirst()
              .or(() -> Optional.ofNullable(newest.removedHandler));
      return new Termination(
          step.number(), newest.thrownAt, new Termination.NoHandler(newest.exception, removed));
    }
    Termination.Cause cause =
        barrier
            .flatMap(call -> landedIn(call.cfa()))
            .<Termination.Cause>map(
                older ->
                    new Termination.ThrowingDestructor(
                        newest.exception, older.exception, older.destructor))
            .orElseGet(
                () ->
                    new Termination.Noexcept(
                        newest.exception, barrier.flatMap(call -> state.code(call.pc()))));
    return new Termination(step.number(), barrier.map(Call::pc).orElse(event.pc()), cause);
  }

  private static Termination reported(Step step, UnwindEvent.Terminate event) {
    return new Termination(step.number(), event.pc(), new Termination.Reported(event));
  }

  /** A destructor may call {@code std::terminate} for a reason of its own. */
  private boolean isCausedBy(UnwindEvent.Terminate event, Propagation newest) {
    UnwindEvent.Landing landing = newest.landing;
    return switch (event.reason()) {
      case NO_HANDLER, NOEXCEPT -> isAbout(newest, event);
      case CALLED, UNKNOWN -> newest.caughtToTerminate || (landing != null && isBarrier(landing));
      default -> false;
    };
  }

  /** The frames that the exception has yet to pass, the innermost first. */
  private List<Note.Frame> framesOutside(Propagation newest) {
    UnwindEvent.Landing landing = newest.landing;
    List<Note.Frame> frames = state.runningFrames();
    return IntStream.range(0, frames.size())
        .mapToObj(index -> frames.get(frames.size() - 1 - index))
        .dropWhile(f -> landing == null ? f.pc() != newest.thrownAt : f.cfa() <= landing.cfa())
        .toList();
  }

  /** Only the one before the newest can be it, since a pad's own exception cannot pass it. */
  private Optional<Propagation> landedIn(long cfa) {
    return open.stream()
        .skip(1)
        .findFirst()
        .filter(each -> each.landing != null && each.landing.cfa() == cfa);
  }
}
