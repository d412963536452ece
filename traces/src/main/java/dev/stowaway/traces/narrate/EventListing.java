package dev.stowaway.traces.narrate;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.Header;
import dev.stowaway.traces.format.Kinds;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.traces.state.Level;
import dev.stowaway.traces.state.TraceState;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Prints a trace with one line for each event, indented from a throw to the end of its handler. */
public final class EventListing {
  private static final int MAX_INDENT = 12;
  private static final int NUMBER_WIDTH = 6;
  private static final int KIND_WIDTH = 13;

  private final TraceState state;
  private final Narrator narrator;
  private final Map<Integer, Integer> depths = new HashMap<>();
  private final Consumer<String> out;
  private Optional<String> termination = Optional.empty();

  private EventListing(Header header, Consumer<String> out) {
    this.out = out;
    state = new TraceState(header);
    narrator = new Narrator(state);
  }

  /** Reads a trace to its end, and passes on lines that are safe to print. */
  public static void print(TraceReader trace, Filter filter, Consumer<String> out) {
    out.accept(trace.header().summary());
    EventListing listing = new EventListing(trace.header(), out);
    long shown = listing.printEvents(trace, filter);
    if (shown == 0 && !filter.equals(Filter.ALL)) {
      out.accept("No event matches; the trace has " + Text.count(trace.lastEvent(), "event") + ".");
    }
    trace.outcome().map(Narrator::tell).ifPresent(out);
    listing.termination.ifPresent(out);
    trace.warnings().stream().map(Text::safe).forEach(out);
  }

  private long printEvents(TraceReader trace, Filter filter) {
    long shown = 0;
    for (Entry entry = trace.next(); entry != null; entry = trace.next()) {
      state.apply(entry);
      if (entry instanceof Step step) {
        int track = state.tracks().of(step);
        int depth = depths.getOrDefault(track, 0);
        depths.put(track, Math.max(0, depth + nesting(step.event())));
        termination = termination.or(() -> narrator.terminationAt(step));
        if (filter.accepts(step, state)) {
          printEvent(step, depth);
          shown++;
        }
      } else if (entry instanceof Note.Destructor note
          && filter.accepts(trace.lastEvent(), note.exception(), state)) {
        Optional<Level> owner = narrator.subjects.owner(note);
        String in =
            owner.map(level -> " in " + narrator.subjects.named(level.function())).orElse("");
        String text = narrator.subjects.named(note.function()) + " runs" + in + ".";
        printNote(note, text + "  " + Subjects.place(owner.map(Level::source)));
      } else if (entry instanceof Note.Freed note
          && filter.accepts(trace.lastEvent(), note.exception(), state)) {
        String exception = narrator.subjects.exception(note.exception());
        printNote(note, "The last exception_ptr to " + exception + " has gone, and destroys it.");
      }
    }
    return shown;
  }

  private void printEvent(Step step, int depth) {
    Event event = step.event();
    String lead = lead(Long.toString(step.number()), state.tracks().of(step), depth, step.kind());
    String place = narrator.place(event);
    out.accept(lead + narrator.tell(event) + (place.isEmpty() ? "" : "  " + place));
    if (showsSource(event)) {
      narrator
          .sourceLine(event)
          .ifPresent(line -> out.accept(" ".repeat(lead.length()) + "| " + line));
    }
  }

  /** A note has no number. */
  private void printNote(Note note, String text) {
    int track = state.tracks().running();
    out.accept(
        lead("", track, depths.getOrDefault(track, 0), Kinds.nameOf(note)) + text.stripTrailing());
  }

  private String lead(String number, int track, int depth, String kind) {
    return "%s%s  %s  %s%s%s "
        .formatted(
            padding(number, NUMBER_WIDTH),
            number,
            state.tracks().name(track).replace("thread ", "T").replace("fiber ", "F"),
            "  ".repeat(Math.min(depth, MAX_INDENT)),
            kind,
            padding(kind, KIND_WIDTH));
  }

  private static String padding(String text, int width) {
    return " ".repeat(Math.max(0, width - text.length()));
  }

  private static int nesting(Event event) {
    if (event instanceof UnwindEvent.Throw || event instanceof UnwindEvent.Rethrow) {
      return 1;
    }
    return event instanceof UnwindEvent.EndCatch || event instanceof UnwindEvent.Abandon ? -1 : 0;
  }

  private static boolean showsSource(Event event) {
    return nesting(event) > 0
        || event instanceof UnwindEvent.SearchFrame
        || event instanceof UnwindEvent.BeginCatch
        || event instanceof UnwindEvent.Terminate;
  }
}
