package dev.stowaway.traces.page;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.EventFields;
import dev.stowaway.traces.format.Kinds;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.traces.names.Label;
import dev.stowaway.traces.narrate.Finding;
import dev.stowaway.traces.narrate.Narrator;
import dev.stowaway.traces.narrate.Stories;
import dev.stowaway.traces.state.Termination;
import dev.stowaway.traces.state.TraceState;
import dev.stowaway.traces.state.TracedExceptions;
import dev.stowaway.traces.state.TracedPropagations;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads a trace, and keeps the state at each step of a range. */
final class RunModelBuilder {
  /** A page ends early once it holds this many frames, records and text ranges. */
  private static final int MAX_LINKS = 400_000;

  /** Each step looks at every stack and live record. After this many looks, a page ends too. */
  private static final long MAX_LOOKS = 200_000_000;

  /** The page shows only the end of the output, so it needs only the end of a long write. */
  private static final int MAX_OUTPUT = 4000;

  private final TraceReader trace;
  private final EventRange range;
  private final TraceState state;
  private final Narrator narrator;
  private final Stories stories;
  private final Phases phases = new Phases();
  private final Places places;
  private final StackVersions stacks;
  private final Pool<TracedExceptions.Thrown> exceptions = new Pool<>();
  private final ListVersions<RunModel.LiveRecord> records = new ListVersions<>();
  private final ListVersions<RunModel.LiveRecord>.Follower<TraceState.LiveRecord> liveRecords;
  private final Pool<List<Note.Word>> words = new Pool<>();
  private final Pool<Map<String, List<AddressRange>>> text = new Pool<>();
  private final Pool<String> sentences = new Pool<>();
  private final Pool<Object> details = new Pool<>();
  private final List<RunModel.StepState> steps = new ArrayList<>();
  private final Set<Integer> tracks = new TreeSet<>();
  private RunModel.@Nullable Termination termination;
  private String earlierOutput = "";
  private int wordsNow = Pool.NONE;
  private int textNow = Pool.NONE;
  private long textRanges;
  private long looks;

  RunModelBuilder(TraceReader trace, EventRange range) {
    this.trace = trace;
    this.range = range;
    state = new TraceState(trace.header());
    narrator = new Narrator(state, Label::forPage);
    stories = new Stories(state, narrator);
    places = new Places(state);
    stacks = new StackVersions(state, places);
    liveRecords =
        records.follow(
            r ->
                new RunModel.LiveRecord(
                    r.address(), exception(r.exception()), r.slot(), r.displaced(), r.caught()));
  }

  RunModel make() {
    Isa isa = Isa.named(trace.header().isa()).orElseThrow(this::unknownIsa);
    boolean ended = readTrace();
    long last = steps.isEmpty() ? 0 : steps.get(steps.size() - 1).number();
    if (last == 0 && range.from() > 1) {
      throw range.beyond(trace.lastEvent());
    }
    if (ended) {
      trace.outcome().ifPresent(this::addEnd);
    }
    if (steps.isEmpty()) {
      throw new StowawayException(trace.name() + " has no events to show; record it again");
    }
    return new RunModel(
        trace.header(),
        isa.wordSize(),
        isa.stripSignature(-1),
        trace.lastEvent(),
        earlierOutput,
        steps,
        tracks.stream().collect(Collectors.toMap(track -> track, state.tracks()::name)),
        sentences.values(),
        details.values(),
        places.all(),
        places.sources(),
        exceptions.values().stream().map(this::thrown).toList(),
        stacks.sets(),
        stacks.frames().table(),
        records.table(),
        words.values(),
        text.values(),
        termination,
        ended ? trace.outcome().map(Kinds::nameOf).orElse(null) : null,
        notices(last));
  }

  private RunModel.Thrown thrown(TracedExceptions.Thrown e) {
    return new RunModel.Thrown(
        e.number(), e.address(), e.object(), Label.of(e.typeName()), e.content(), stories.of(e));
  }

  private StowawayException unknownIsa() {
    return new StowawayException(
        "%s is a trace for the unknown ISA %s; use the version of Stowaway that wrote it"
            .formatted(trace.name(), Text.quote(trace.header().isa())));
  }

  /** Reads the whole trace, and says whether the steps reach its end. */
  private boolean readTrace() {
    boolean wanted = true;
    for (Entry entry = trace.next(); entry != null; entry = trace.next()) {
      wanted = wanted && !(entry instanceof Step step && isPastTheEnd(step));
      if (wanted) {
        state.apply(entry);
        stacks.apply(entry);
        if (trace.lastEvent() >= range.from()) {
          stories.apply(entry);
        }
        if (entry instanceof Note.Borrowed) {
          wordsNow = Pool.NONE;
        }
        if (entry instanceof Step step) {
          take(step);
        }
      }
    }
    return wanted;
  }

  private boolean isPastTheEnd(Step step) {
    return step.number() > range.to()
        || steps.size() == EventRange.MAX_STEPS
        || stacks.frames().size() + records.size() + textRanges > MAX_LINKS
        || looks > MAX_LOOKS;
  }

  private void take(Step step) {
    Event event = step.event();
    if (event instanceof MachineEvent.Load || event instanceof MachineEvent.Unload) {
      textNow = Pool.NONE;
    }
    long stack = state.stackOf(step.thread()).map(TraceState.Stack::base).orElse(0L);
    Phases.Phase phase = phases.apply(stack, event, state.propagations());
    narrator
        .terminationAt(step)
        .ifPresent(text -> termination = new RunModel.Termination(step.number(), text));
    if (event instanceof UnwindEvent.Terminate) {
      markTerminating(state.tracks().of(step));
    }
    if (step.number() >= range.from()) {
      Event shown =
          event instanceof MachineEvent.Output output
              ? new MachineEvent.Output(output.stream(), tail(output.bytes()))
              : event;
      add(step.number(), state.tracks().of(step), step.kind(), phase, narrator.tell(event), shown);
    } else if (event instanceof MachineEvent.Output output) {
      earlierOutput = tail(earlierOutput + output.bytes());
    }
  }

  /**
   * The stash just before a {@code terminate} is for the terminate handler, and in neither phase.
   */
  private void markTerminating(int track) {
    for (int i = steps.size() - 1; i >= 0; i--) {
      RunModel.StepState step = steps.get(i);
      if (step.track() != track
          || !(details.values().get(step.event()) instanceof UnwindEvent.Stash)) {
        return;
      }
      steps.set(i, step.in(Phases.Phase.TERMINATE));
    }
  }

  private void addEnd(Outcome outcome) {
    String sentence =
        Narrator.tell(outcome, Label::forPage)
            + (termination == null ? "" : " " + termination.text());
    add(
        trace.lastEvent() + 1,
        state.tracks().running(),
        RunModel.END,
        Phases.Phase.RUNNING,
        sentence,
        outcome);
  }

  private void add(
      long number, int track, String kind, Phases.Phase phase, String sentence, Object what) {
    tracks.add(track);
    Optional<Event> event = what instanceof Event e ? Optional.of(e) : Optional.empty();
    steps.add(
        new RunModel.StepState(
            number,
            track,
            kind,
            phase,
            what instanceof UnwindEvent.SearchFrame e ? Finding.of(state, e) : null,
            sentences.add(sentence),
            details.add(what),
            places.at(pcOf(what)),
            places.at(event.map(EventFields::landingPad).orElse(0L)),
            exception(event.map(RunModelBuilder::exceptionOf).orElse(0L)),
            stacks.version(),
            stacks.leftOut(),
            liveRecords.version(List.copyOf(state.records()), 0),
            wordsVersion(),
            textVersion()));
    looks += state.records().size() + stacks.leftOut();
  }

  private int wordsVersion() {
    if (wordsNow == Pool.NONE) {
      wordsNow = words.add(state.borrowed());
    }
    return wordsNow;
  }

  /** Each version is a whole copy, so a run that loads much would fill the page with them. */
  private int textVersion() {
    if (textNow == Pool.NONE) {
      textNow = text.add(new LinkedHashMap<>(state.text()));
      state.text().values().forEach(ranges -> textRanges += Math.max(1, ranges.size()));
    }
    return textNow;
  }

  /** A run that has terminated ends at the place to blame, and not in {@code abort}. */
  private long pcOf(Object what) {
    TracedPropagations propagations = state.propagations();
    if (what instanceof Event event) {
      return event instanceof UnwindEvent.Terminate
          ? propagations.lastTermination().map(Termination::pc).orElse(0L)
          : EventFields.pc(event);
    }
    return propagations
        .firstTermination()
        .map(Termination::pc)
        .orElse(what instanceof Outcome.Killed killed ? killed.pc() : 0L);
  }

  private static long exceptionOf(Event event) {
    return event instanceof UnwindEvent.Query query
            && query.question() == UnwindEvent.Question.CURRENT_EXCEPTION
        ? query.answer()
        : EventFields.exception(event);
  }

  private int exception(long address) {
    return state.exceptions().at(address).map(exceptions::add).orElse(Pool.NONE);
  }

  private static String tail(String bytes) {
    return bytes.length() <= MAX_OUTPUT
        ? bytes
        : "[...]" + bytes.substring(bytes.length() - MAX_OUTPUT);
  }

  private List<String> notices(long last) {
    List<String> gaps = new ArrayList<>();
    if (range.from() > 1) {
      gaps.add("1 to " + (range.from() - 1));
    }
    if (last < trace.lastEvent()) {
      gaps.add((last + 1) + " to " + trace.lastEvent());
    }
    List<String> notices = new ArrayList<>();
    if (!gaps.isEmpty()) {
      notices.add(
          "Events %s are left out; --from and --to choose others."
              .formatted(String.join(" and ", gaps)));
    }
    trace.warnings().stream().map(Text::safe).forEach(notices::add);
    return notices;
  }
}
