package dev.stowaway.traces.narrate;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.EventFields;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.traces.state.TraceState;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Prints a trace with one line for each event, indented from a throw to the end of its handler. */
public final class EventListing {
  private static final int MAX_INDENT = 12;
  private static final int NUMBER_WIDTH = 6;
  private static final int KIND_WIDTH = 13;

  private final TraceState state = new TraceState();
  private final Narrator narrator = new Narrator(state);
  private final Map<Integer, Integer> depths = new HashMap<>();
  private final Consumer<String> out;

  private EventListing(Consumer<String> out) {
    this.out = out;
  }

  /** Reads a trace to its end, and passes on lines that are safe to print. */
  public static void print(TraceReader trace, Filter filter, Consumer<String> out) {
    out.accept(trace.header().summary());
    long shown = new EventListing(out).printEvents(trace, filter);
    if (shown == 0 && !filter.equals(Filter.ALL)) {
      out.accept("No event matches; the trace has " + Text.count(trace.lastEvent(), "event") + ".");
    }
    trace.outcome().map(Narrator::tell).ifPresent(out);
    trace.warnings().stream().map(Text::safe).forEach(out);
  }

  private long printEvents(TraceReader trace, Filter filter) {
    long shown = 0;
    for (Entry entry = trace.next(); entry != null; entry = trace.next()) {
      state.apply(entry);
      if (entry instanceof Step step) {
        int depth = depths.getOrDefault(state.trackOf(step), 0);
        depths.put(state.trackOf(step), Math.max(0, depth + nesting(step.event())));
        if (filter.accepts(step, state)) {
          printEvent(step, Math.min(depth, MAX_INDENT));
          shown++;
        }
      }
    }
    return shown;
  }

  private void printEvent(Step step, int depth) {
    String number = Long.toString(step.number());
    String track = state.trackName(state.trackOf(step)).replace("thread ", "T");
    String lead = padding(number, NUMBER_WIDTH) + number + "  " + track + "  " + "  ".repeat(depth);
    String kind = step.kind() + padding(step.kind(), KIND_WIDTH) + " ";
    long pc = EventFields.pc(step.event());
    String place = narrator.place(pc);
    out.accept(lead + kind + narrator.tell(step.event()) + (place.isEmpty() ? "" : "  " + place));
    if (showsSource(step.event())) {
      narrator
          .sourceLine(pc)
          .ifPresent(line -> out.accept(" ".repeat(lead.length() + kind.length()) + "| " + line));
    }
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
        || event instanceof UnwindEvent.BeginCatch;
  }
}
