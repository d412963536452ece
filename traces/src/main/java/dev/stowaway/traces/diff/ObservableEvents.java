package dev.stowaway.traces.diff;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.EventFields;
import dev.stowaway.traces.format.Kinds;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.traces.names.SourceNames;
import dev.stowaway.traces.narrate.Narrator;
import dev.stowaway.traces.state.TraceState;
import dev.stowaway.traces.state.TracedExceptions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reduces a trace to the events that C++ defines, which no scheme, ISA or optimiser may change.
 * They are the throws, catches and terminate of each thread or task, the text on each stream, and
 * the outcome.
 *
 * <p>Inlining merges frames and their landing pads, and dissolves destructors into them. So landing
 * pads are compared only between two runs of one binary.
 */
final class ObservableEvents {
  /** A longer line of output is compared in pieces. */
  private static final int MAX_LINE = 4096;

  /**
   * One thing that happened.
   *
   * @param channel the sequence that it belongs to; order counts only within one
   * @param meaning what must be equal
   * @param description what to tell the user
   */
  record Observable(String channel, String meaning, long event, String description) {}

  private final TraceReader trace;
  private final boolean sameBinary;
  private final TraceState state;
  private final Narrator narrator;
  private final Deque<Observable> ready = new ArrayDeque<>();
  private final Map<Integer, StringBuilder> openLines = new TreeMap<>();
  private final Map<Integer, Observable> heldCatches = new TreeMap<>();
  private final Map<Integer, String> clauses = new HashMap<>();
  private final Map<Integer, Long> throwCounts = new HashMap<>();

  /** Where each exception was thrown. That identifies it under any build and schedule. */
  private final Map<Long, String> origins = new HashMap<>();

  private final Set<Integer> brokeSpecification = new HashSet<>();
  private final Set<Integer> terminating = new HashSet<>();
  private long catches;
  private long cleanups;
  private long outputBytes;
  private boolean ended;

  ObservableEvents(TraceReader trace, boolean sameBinary) {
    this.trace = trace;
    this.sameBinary = sameBinary;
    state = new TraceState(trace.header());
    narrator = new Narrator(state);
  }

  @Nullable Observable next() {
    while (ready.isEmpty() && !ended) {
      Entry entry = trace.next();
      if (entry == null) {
        end();
      } else {
        state.apply(entry);
        if (entry instanceof Step step) {
          reduce(step);
        }
      }
    }
    return ready.poll();
  }

  String totals() {
    return String.join(
        ", ",
        Text.count(state.exceptions().count(), "exception"),
        Text.count(catches, "handler"),
        Text.count(cleanups, "cleanup pad"),
        Text.count(outputBytes, "byte") + " of output");
  }

  private void reduce(Step step) {
    Event event = step.event();
    if (isInternal(step)) {
      return;
    }
    if (event instanceof MachineEvent.Output output) {
      print(output);
    } else if (event instanceof UnwindEvent.Throw thrown) {
      long ordinal = throwCounts.merge(state.tracks().contextOf(step), 1L, Long::sum);
      origins.put(thrown.exception(), " from throw " + ordinal + " of " + channel(step));
      add(step, observable(step, "throws " + type(event)));
    } else if (event instanceof UnwindEvent.Rethrow again) {
      if (again.fromPointer()) {
        origins.remove(again.exception()); // make_exception_ptr needs no throw.
      }
      String origin = origins.getOrDefault(again.exception(), "");
      add(step, observable(step, "rethrows " + type(event) + origin));
    } else if (event instanceof UnwindEvent.Landing landing) {
      land(step, landing);
    } else if (event instanceof UnwindEvent.BeginCatch) {
      catches++;
      release(state.tracks().contextOf(step));
      String clause = clauses.getOrDefault(state.tracks().contextOf(step), "");
      clauses.remove(state.tracks().contextOf(step));
      heldCatches.put(
          state.tracks().contextOf(step), observable(step, "catches " + type(event) + clause));
    } else if (event instanceof UnwindEvent.EndCatch) {
      release(state.tracks().contextOf(step));
    } else if (event instanceof UnwindEvent.Terminate
        && terminating.add(state.tracks().contextOf(step))) {
      // On the way to terminate, some compilers and runtimes begin a catch that no source shows.
      heldCatches.remove(state.tracks().contextOf(step));
      add(step, observable(step, "terminates"));
    }
  }

  /** Each runtime throws and catches in its own way to enforce an exception specification. */
  private boolean isInternal(Step step) {
    Event event = step.event();
    if (event instanceof UnwindEvent.BeginCatch
        && brokeSpecification.remove(state.tracks().contextOf(step))) {
      return true;
    }
    return !(event instanceof UnwindEvent.Terminate)
        && state
            .code(EventFields.pc(event))
            .filter(code -> code.function().startsWith("__cxa_call_unexpected"))
            .isPresent();
  }

  private void land(Step step, UnwindEvent.Landing landing) {
    clauses.put(state.tracks().contextOf(step), clause(landing));
    if (landing.selector() < 0) {
      brokeSpecification.add(state.tracks().contextOf(step));
    }
    if (landing.selector() != 0) {
      return;
    }
    cleanups++;
    if (sameBinary) {
      add(step, observable(step, "runs the cleanups at " + hex(landing.landingPad())));
    }
  }

  /** The catch clause that a landing selects, and for one binary also its pad. */
  private String clause(UnwindEvent.Landing landing) {
    String clause =
        state.code(landing.pc()).map(Note.Code::callSite).stream()
            .flatMap(site -> site.actions().stream())
            .filter(action -> action.selector() > 0 && action.selector() == landing.selector())
            .map(
                action ->
                    action.types().isEmpty() ? "..." : SourceNames.type(action.types().get(0)))
            .map(type -> " with catch (" + type + ")")
            .findFirst()
            .orElse("");
    return sameBinary ? clause + " at " + hex(landing.landingPad()) : clause;
  }

  private String type(Event event) {
    return state
        .exceptions()
        .of(event)
        .map(TracedExceptions.Thrown::typeName)
        .orElse("no exception");
  }

  private Observable observable(Step step, String meaning) {
    long pc = EventFields.pc(step.event());
    String where =
        (" in " + narrator.author(pc) + "  " + narrator.place(step.event())).stripTrailing();
    return new Observable(channel(step), meaning, step.number(), meaning + where);
  }

  /** Thread 1 keeps its name, since the first task switch may come at any time. */
  private String channel(Step step) {
    int track = state.tracks().contextOf(step);
    return track == step.thread() ? "thread " + track : state.tracks().name(track);
  }

  private void add(Step step, Observable observable) {
    release(state.tracks().contextOf(step));
    ready.add(observable);
  }

  private void release(int thread) {
    Observable held = heldCatches.remove(thread);
    if (held != null) {
      ready.add(held);
    }
  }

  /** Libraries buffer in their own ways, so output is compared by lines and not by writes. */
  private void print(MachineEvent.Output output) {
    outputBytes += output.bytes().length();
    StringBuilder line = openLines.computeIfAbsent(output.stream(), s -> new StringBuilder());
    for (int i = 0; i < output.bytes().length(); i++) {
      char next = output.bytes().charAt(i);
      line.append(next);
      if (next == '\n' || line.length() == MAX_LINE) {
        endLine(output.stream(), line);
      }
    }
  }

  private void endLine(int stream, StringBuilder line) {
    if (!line.isEmpty()) {
      String channel = stream == 1 ? "standard output" : "standard error";
      String text = line.toString();
      ready.add(
          new Observable(
              channel, text, trace.lastEvent(), "prints " + Text.quote(Text.decode(text))));
      line.setLength(0);
    }
  }

  private void end() {
    ended = true;
    if (trace.isComplete()) {
      Outcome outcome = trace.outcome().orElseThrow();
      ready.addAll(heldCatches.values());
      openLines.forEach(this::endLine);
      String meaning = Kinds.nameOf(outcome) + " " + outcome.status();
      ready.add(new Observable("the outcome", meaning, trace.lastEvent(), Narrator.tell(outcome)));
    }
  }
}
