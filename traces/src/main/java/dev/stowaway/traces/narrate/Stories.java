package dev.stowaway.traces.narrate;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.EventFields;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.state.Level;
import dev.stowaway.traces.state.Termination;
import dev.stowaway.traces.state.TraceState;
import dev.stowaway.traces.state.TracedExceptions.Thrown;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers for each exception what became of it, in the terms of the source. */
public final class Stories {
  private static final int MAX_DESTRUCTORS = 24;
  private static final String CLEANUP_OF = "Runs the cleanup of ";

  /** What a line tells. */
  public enum Kind {
    THROW,
    WRAP,
    PASS,
    MATCH,
    STOP,
    CLEANUP,
    CATCH,
    KEEP,
    END
  }

  /**
   * One line of a story, safe to print.
   *
   * @param number the event at which it happens, or after which
   * @param place as in {@code main.cpp:12}, or empty
   */
  public record Line(long number, int track, Kind kind, String text, String place) {}

  private final TraceState state;
  private final Subjects subjects;
  private final SearchSentences search;
  private final Map<Long, List<Line>> lines = new HashMap<>();

  /** For each exception in a landing pad, how many destructors that has run. */
  private final Map<Long, Integer> destructors = new HashMap<>();

  /** The exceptions that have met a call which must not throw. */
  private final Set<Long> stopped = new HashSet<>();

  /** For each exception, where the clause stands that it matched last, if that is known. */
  private final Map<Long, String> matched = new HashMap<>();

  private long number;
  private int track;

  public Stories(TraceState state, Narrator narrator) {
    this.state = state;
    subjects = narrator.subjects;
    search = narrator.search;
  }

  public List<Line> of(Thrown exception) {
    return lines.getOrDefault(exception.number(), List.of());
  }

  /** Apply the entry to the state first. */
  public void apply(Entry entry) {
    if (entry instanceof Step step) {
      number = step.number();
      track = state.tracks().of(step);
      tell(step.event());
    } else if (entry instanceof Note.Destructor note && number > 0) {
      state.exceptions().at(note.exception()).ifPresent(thrown -> destroy(thrown, note));
    } else if (entry instanceof Note.Freed note && number > 0) {
      track = state.tracks().running();
      state
          .exceptions()
          .at(note.exception())
          .ifPresent(e -> add(e, Kind.END, "Destroyed with its last exception_ptr.", ""));
    }
  }

  private void tell(Event event) {
    // The library's terminate handler rethrows the exception, only to print its message.
    if (state.propagations().isInTerminateHandler()
        && state.ownLevel(EventFields.pc(event)).isEmpty()) {
      return;
    } else if (event instanceof UnwindEvent.Terminate) {
      state.propagations().lastTermination().ifPresent(each -> terminate(each, event));
    } else if (event instanceof UnwindEvent.Query e
        && e.question() == UnwindEvent.Question.CURRENT_EXCEPTION) {
      state.exceptions().at(e.answer()).ifPresent(thrown -> keep(thrown, e));
    } else {
      state.exceptions().of(event).ifPresent(thrown -> tell(thrown, event));
    }
  }

  private void tell(Thrown thrown, Event event) {
    long pc = EventFields.pc(event);
    String place = Subjects.place(subjects.source(event));
    if (event instanceof UnwindEvent.Throw || event instanceof UnwindEvent.Rethrow) {
      begin(thrown, event, place);
    } else if (event instanceof UnwindEvent.SearchFrame e && !stopped.contains(thrown.number())) {
      searched(thrown, e, place);
    } else if (event instanceof UnwindEvent.Landing e) {
      land(thrown, e, place);
    } else if (event instanceof UnwindEvent.BeginCatch
        && !state.propagations().caughtToTerminate()) {
      add(
          thrown,
          Kind.CATCH,
          "Caught in " + subjects.author(pc) + ".",
          matched.getOrDefault(thrown.number(), place));
    } else if (event instanceof UnwindEvent.Release) {
      add(thrown, Kind.END, "Destroyed, since no handler needs it any more.", place);
    } else if (event instanceof UnwindEvent.Abandon) {
      add(thrown, Kind.END, "Abandoned: its handler or cleanup never ended.", place);
    }
  }

  private void begin(Thrown thrown, Event event, String place) {
    boolean isNew = of(thrown).isEmpty();
    String by = subjects.actor(EventFields.pc(event)).replaceFirst(",$", "") + ".";
    String verb = "Thrown by ";
    if (event instanceof UnwindEvent.Rethrow again) {
      verb = again.fromPointer() ? "Rethrown from an exception_ptr by " : "Rethrown by ";
      if (isNew && thrown.object() == 0) {
        add(thrown, Kind.KEEP, "Made for an exception_ptr, with no throw.", "");
      }
    }
    stopped.remove(thrown.number());
    matched.remove(thrown.number());
    add(thrown, Kind.THROW, verb + by, place);
    if (isNew && !thrown.wraps().isEmpty()) {
      add(thrown, Kind.WRAP, "Wraps exception " + thrown.wraps() + ".", "");
      linesOf(thrown.wrapped())
          .add(
              new Line(
                  number,
                  track,
                  Kind.WRAP,
                  "Wrapped in " + subjects.exception(thrown) + ".",
                  place));
    }
  }

  private void searched(Thrown thrown, UnwindEvent.SearchFrame event, String place) {
    CatchClauses handlers =
        new CatchClauses(subjects, event.exception(), event.pc(), event.selector());
    pass(thrown, handlers);
    switch (Finding.of(state, event)) {
      case HANDLER -> match(thrown, handlers, event.catchType());
      case NOEXCEPT -> stop(thrown, "May not leave " + search.noexcept(event.pc()) + ".", place);
      case UNWINDING ->
          stop(thrown, "May not leave a destructor that runs for another exception.", place);
      case UNEXPECTED ->
          add(
              thrown,
              Kind.STOP,
              "Breaks the exception specification of " + subjects.author(event.pc()) + ".",
              place);
      case REMOVED_HANDLER ->
          state
              .code(event.pc())
              .map(Note.Code::removedHandler)
              .ifPresent(clause -> add(thrown, Kind.PASS, removed(clause), Subjects.place(clause)));
      default -> {}
    }
  }

  private String removed(Note.Clause clause) {
    return "Finds no catch in %s: the compiler has removed it."
        .formatted(subjects.named(clause.function()));
  }

  private void stop(Thrown thrown, String text, String place) {
    stopped.add(thrown.number());
    add(thrown, Kind.STOP, text, place);
  }

  private void pass(Thrown thrown, CatchClauses handlers) {
    for (CatchClauses.Passed each : handlers.passed()) {
      String text =
          "Passes over %s in %s: %s."
              .formatted(each.clause(), holder(each.place(), handlers), each.reason());
      add(thrown, Kind.PASS, text, place(each.place(), handlers));
    }
  }

  private void match(Thrown thrown, CatchClauses handlers, String type) {
    Note.Clause clause = handlers.chosen().map(Note.Action::clause).orElse(null);
    String text =
        "Matches %s in %s%s."
            .formatted(handlers.clause(type), holder(clause, handlers), handlers.through(type));
    add(thrown, Kind.MATCH, text, place(clause, handlers));
    if (clause != null) {
      matched.put(thrown.number(), Subjects.place(clause));
    }
  }

  /** A clause that was not found in the source goes by the call that its frame is making. */
  private String place(Note.@Nullable Clause clause, CatchClauses handlers) {
    Optional<Level> frame = state.levels(handlers.pc()).stream().reduce((inner, outer) -> outer);
    return clause == null
        ? Subjects.place(frame.filter(Level::isOwn).map(Level::source))
        : Subjects.place(clause);
  }

  private String holder(Note.@Nullable Clause clause, CatchClauses handlers) {
    return clause == null ? subjects.function(handlers.pc()) : subjects.named(clause.function());
  }

  /** A runtime in the guest shows no search, so its handlers are told where it lands. */
  private void land(Thrown thrown, UnwindEvent.Landing event, String place) {
    boolean barrier = state.propagations().isBarrier(event);
    if (!state.propagations().wasSearched()) {
      CatchClauses handlers =
          new CatchClauses(subjects, event.exception(), event.pc(), event.selector());
      pass(thrown, handlers);
      handlers
          .chosen()
          .filter(any -> !barrier)
          .ifPresent(each -> match(thrown, handlers, CatchClauses.type(each)));
    }
    destructors.put(thrown.number(), 0);
    if (event.selector() == 0 && !barrier && !isLibrary(event.pc())) {
      add(thrown, Kind.CLEANUP, CLEANUP_OF + subjects.author(event.pc()) + ".", place);
    }
  }

  private boolean isLibrary(long pc) {
    return state.levels(pc).stream().allMatch(Level::library);
  }

  /** The first destructor takes the place of the line that says only that a cleanup runs. */
  private void destroy(Thrown thrown, Note.Destructor note) {
    Optional<Level> owner = subjects.owner(note);
    if (owner.filter(Level::library).isPresent() && Level.isReserved(note.function())) {
      return; // The user has no part in it.
    }
    List<Line> story = linesOf(thrown.number());
    int count = destructors.merge(thrown.number(), 1, Integer::sum);
    Line last = story.isEmpty() ? null : story.get(story.size() - 1);
    if (last != null
        && last.kind() == Kind.CLEANUP
        && (count == 1 ? last.text().startsWith(CLEANUP_OF) : count > MAX_DESTRUCTORS + 1)) {
      story.remove(story.size() - 1);
    }
    if (count > MAX_DESTRUCTORS) {
      add(
          thrown,
          Kind.CLEANUP,
          "Runs " + Text.count(count - MAX_DESTRUCTORS, "more destructor") + ".",
          "");
      return;
    }
    String in = owner.map(level -> " in " + subjects.named(level.function())).orElse("");
    add(
        thrown,
        Kind.CLEANUP,
        "Runs " + subjects.named(note.function()) + in + ".",
        Subjects.place(owner.map(Level::source)));
  }

  private void keep(Thrown thrown, UnwindEvent.Query event) {
    List<Line> story = of(thrown);
    if (story.isEmpty() || story.get(story.size() - 1).kind() != Kind.KEEP) {
      String by = subjects.actor(event.pc()).replaceFirst(",$", "");
      add(
          thrown,
          Kind.KEEP,
          "Put in an exception_ptr by " + by + ".",
          Subjects.place(state.ownCaller(event.pc()).map(Level::source)));
    }
  }

  private void terminate(Termination termination, Event event) {
    String text = "Ends in std::terminate, because " + search.because(termination);
    String place = Subjects.place(subjects.source(event));
    Termination.Cause cause = termination.cause();
    if (cause instanceof Termination.Noexcept e) {
      add(e.exception(), Kind.STOP, text, place);
    } else if (cause instanceof Termination.NoHandler e) {
      add(e.exception(), Kind.STOP, text, place);
    } else if (cause instanceof Termination.ThrowingDestructor e) {
      add(e.exception(), Kind.STOP, text, place);
      add(
          e.unwinding(),
          Kind.STOP,
          "Never reaches its handler: a destructor throws "
              + subjects.exception(e.exception())
              + ".",
          place);
    } else {
      state.exceptions().of(event).ifPresent(thrown -> add(thrown, Kind.STOP, text, place));
    }
    for (Thrown other : state.propagations().inFlight()) {
      List<Line> story = of(other);
      if (!story.isEmpty() && story.get(story.size() - 1).kind() != Kind.STOP) {
        add(other, Kind.STOP, "Never reaches its handler: std::terminate is called.", place);
      }
    }
  }

  private void add(Thrown thrown, Kind kind, String text, String place) {
    linesOf(thrown.number()).add(new Line(number, track, kind, text, place));
  }

  private List<Line> linesOf(long exception) {
    return lines.computeIfAbsent(exception, any -> new ArrayList<>());
  }
}
