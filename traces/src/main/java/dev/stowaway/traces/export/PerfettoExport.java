package dev.stowaway.traces.export;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.traces.export.OpenSlices.Phase;
import dev.stowaway.traces.export.OpenSlices.Slice;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.EventFields;
import dev.stowaway.traces.format.Header;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceJson;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.traces.narrate.Narrator;
import dev.stowaway.traces.state.TraceState;
import dev.stowaway.traces.state.TracedExceptions;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Writes a trace in Chrome's trace-event format. Runs have no real time, so event N is at
 * microsecond N. The track of each thread, task or fiber has a slice for each unwind, with its
 * search and cleanups inside, and one for each handler.
 */
public final class PerfettoExport {
  /** Each split writes a slice again, so with many fibers the file would grow as their square. */
  private static final int MAX_SPLIT = 32;

  private final JsonGenerator json;
  private final TraceState state;
  private final Narrator narrator;
  private final OpenSlices open = new OpenSlices();
  private final Map<Long, TracedExceptions.Thrown> alive = new LinkedHashMap<>();
  private long now;

  private PerfettoExport(JsonGenerator json, Header header) {
    this.json = json;
    state = new TraceState(header);
    narrator = new Narrator(state);
  }

  /** Reads a trace to its end. */
  public static void write(TraceReader trace, OutputStream out) throws IOException {
    try (JsonGenerator json = TraceJson.MAPPER.createGenerator(out)) {
      json.writeStartObject();
      json.writeArrayFieldStart("traceEvents");
      new PerfettoExport(json, trace.header()).writeEvents(trace);
      json.writeEndArray();
      json.writeEndObject();
    }
  }

  private void writeEvents(TraceReader trace) throws IOException {
    emit("M", 1, "process_name", Map.of("args", Map.of("name", trace.header().summary())));
    for (Entry entry = trace.next(); entry != null; entry = trace.next()) {
      state.apply(entry);
      if (entry instanceof Step step) {
        now = step.number();
        writeStep(step);
      } else if (entry instanceof Note.Freed freed) {
        endLifetime(state.tracks().running(), freed.exception());
      }
    }
    now++;
    for (int thread : open.threads()) {
      endFrom(thread, 0);
    }
    for (long address : List.copyOf(alive.keySet())) {
      endLifetime(1, address);
    }
  }

  private void writeStep(Step step) throws IOException {
    int thread = state.tracks().of(step);
    if (open.addTrack(thread)) {
      emit("M", thread, "thread_name", Map.of("args", Map.of("name", state.tracks().name(thread))));
    }
    Event event = step.event();
    long exception = EventFields.exception(event);
    if (event instanceof UnwindEvent.Throw || event instanceof UnwindEvent.Rethrow) {
      beginFlight(step, exception);
    } else if (event instanceof UnwindEvent.Landing landing) {
      endPhases(thread, exception);
      if (landing.selector() == 0) {
        begin(thread, Phase.CLEANUP, exception, "cleanup in " + narrator.author(landing.pc()));
      }
    } else if (event instanceof UnwindEvent.BeginCatch caught) {
      beginHandler(thread, caught);
    } else if (event instanceof UnwindEvent.EndCatch || event instanceof UnwindEvent.Abandon) {
      endHandler(thread, exception);
    } else if (event instanceof UnwindEvent.Terminate) {
      endPhases(thread, exception);
    } else if (event instanceof UnwindEvent.Release) {
      endLifetime(thread, exception);
    } else if (event instanceof MachineEvent.ThreadExit) {
      endFrom(thread, 0);
    } else if (event instanceof MachineEvent.FiberSwitch change) {
      int left = state.tracks().ofFiber(change.from());
      emit("i", left, change.ended() ? "ends" : "suspended", Map.of());
    }
    emit("i", thread, step.kind(), Map.of("args", Map.of("what", narrator.tell(event))));
  }

  private void beginFlight(Step step, long exception) throws IOException {
    int thread = state.tracks().of(step);
    TracedExceptions.Thrown thrown = state.exceptions().at(exception).orElseThrow();
    if (!thrown.equals(alive.get(exception))) {
      endLifetime(thread, exception);
      alive.put(exception, thrown);
      emit("b", thread, "exception " + thrown.label(), Map.of("id", thrown.number()));
    }
    begin(thread, Phase.UNWIND, exception, step.kind() + " " + thrown.typeName());
    emit("s", thread, "flight", Map.of("id", now));
    if (!(step.event() instanceof UnwindEvent.Throw e && e.origin() == UnwindEvent.Origin.FORCED)) {
      begin(thread, Phase.SEARCH, exception, "search");
    }
  }

  private void beginHandler(int thread, UnwindEvent.BeginCatch caught) throws IOException {
    int unwind = open.find(thread, Phase.UNWIND, caught.exception());
    long arrow = unwind < 0 ? 0 : open.track(thread).get(unwind).start();
    endPhases(thread, caught.exception());
    end(thread, Phase.UNWIND, caught.exception());
    begin(thread, Phase.HANDLER, caught.exception(), "handler in " + narrator.author(caught.pc()));
    if (unwind >= 0) {
      emit("f", thread, "flight", new TreeMap<>(Map.of("id", arrow, "bp", "e")));
    }
  }

  /** A fiber that the trace does not show can take its handler to another thread. */
  private void endHandler(int thread, long exception) throws IOException {
    if (!end(thread, Phase.HANDLER, exception)) {
      end(open.threadWith(Phase.HANDLER, exception).orElse(thread), Phase.HANDLER, exception);
    }
  }

  private void endPhases(int thread, long exception) throws IOException {
    // An exception can be in flight twice. End only the slices inside its newest unwind.
    int unwind = open.find(thread, Phase.UNWIND, exception);
    for (Phase phase : List.of(Phase.SEARCH, Phase.CLEANUP)) {
      if (open.find(thread, phase, exception) > unwind) {
        end(thread, phase, exception);
      }
    }
  }

  private void endLifetime(int thread, long exception) throws IOException {
    TracedExceptions.Thrown thrown = alive.remove(exception);
    if (thrown != null) {
      emit("e", thread, "exception " + thrown.label(), Map.of("id", thrown.number()));
    }
  }

  private void begin(int thread, Phase phase, long exception, String name) throws IOException {
    begin(thread, new Slice(phase, exception, name, now));
  }

  private void begin(int thread, Slice slice) throws IOException {
    open.push(thread, slice);
    emit("B", thread, slice.name(), Map.of());
  }

  /** Slices must nest, so an unwind is split if the handler that it leaves ends during it. */
  private boolean end(int thread, Phase phase, long exception) throws IOException {
    int index = open.find(thread, phase, exception);
    if (index < 0) {
      return false;
    }
    int depth = open.track(thread).size();
    List<Slice> inner =
        List.copyOf(open.track(thread).subList(Math.max(index + 1, depth - MAX_SPLIT), depth));
    endFrom(thread, index);
    for (Slice slice : inner) {
      begin(thread, slice);
    }
    return true;
  }

  private void endFrom(int thread, int index) throws IOException {
    while (open.track(thread).size() > index) {
      emit("E", thread, open.pop(thread).name(), Map.of());
    }
  }

  private void emit(String phase, int thread, String name, Map<String, ?> more) throws IOException {
    Map<String, Object> event = new LinkedHashMap<>();
    event.put("ph", phase);
    event.put("name", name);
    event.put("cat", "unwind");
    event.put("ts", now);
    event.put("pid", 1);
    event.put("tid", thread);
    event.putAll(more);
    json.writeRawValue(TraceJson.MAPPER.writeValueAsString(event) + "\n");
  }
}
