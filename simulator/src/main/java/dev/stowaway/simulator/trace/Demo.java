package dev.stowaway.simulator.trace;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.SlotVerdict;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.RunSummary;
import dev.stowaway.simulator.run.RuntimeCounts;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.Header;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.narrate.Narrator;
import dev.stowaway.traces.state.TraceState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the lesson {@code stash} and tells its events in short, so that they fit on one screen. */
public final class Demo {
  private static final String LESSON = Program.LESSON + "stash";

  /** A line of the story. Its heading is empty where it goes on from the line before. */
  public record Line(String heading, String text) {}

  private final TraceState state =
      new TraceState(
          new Header(
              LESSON,
              "",
              Isa.ARM64.toString(),
              List.of(),
              SchemeChoice.DEFAULT,
              Map.of(),
              0,
              Map.of()));
  private final Narrator narrator = new Narrator(state);
  private final List<Line> lines = new ArrayList<>();
  private UnwindEvent.@Nullable SlotTest found;

  private Demo() {}

  public static List<Line> run() {
    Demo demo = new Demo();
    Program program = Program.locate(LESSON, Optional.of(Isa.ARM64), Optional.empty());
    try (Annotator annotator = new Annotator(program, List.of(), demo::tell)) {
      demo.conclude(
          Run.execute(
              RunSpec.of(program.binary()), program.image(), Streams.none(), List.of(annotator)));
    }
    return List.copyOf(demo.lines);
  }

  private void tell(Entry entry) {
    state.apply(entry);
    if (entry instanceof Step step) {
      tell(step.event());
    }
  }

  private void tell(Event event) {
    if (event instanceof MachineEvent.Load load) {
      AddressRange text = load.text().get(0);
      say(
          "load",
          "%s, for ARM64. Its code (text) is at %s-%s.",
          LESSON,
          hex(text.start()),
          hex(text.end()));
    } else if (event instanceof UnwindEvent.Throw e) {
      say(
          "throw",
          "%s, at %s:  %s",
          narrator.function(e.pc()),
          narrator.place(e.pc()),
          narrator.sourceLine(e).orElse(""));
    } else if (event instanceof UnwindEvent.SearchFrame e) {
      say("search", "%s", narrator.tell(e).replaceFirst("\\. The search .*", "."));
    } else if (event instanceof UnwindEvent.Stash e) {
      say(
          "stash",
          "The return-address slot of %s is at %s.",
          narrator.function(e.pc()),
          hex(e.slot()));
      say("", "  before  %-16s a return address, which the record now keeps", hex(e.displaced()));
      say("", "  after   %-16s the record, which points to the exception", hex(e.value()));
    } else if (event instanceof UnwindEvent.Landing e) {
      say(
          "land",
          "%s runs its %s.",
          narrator.function(e.pc()),
          e.selector() == 0 ? "destructors" : "handler");
    } else if (event instanceof UnwindEvent.SlotTest e && e.verdict() == SlotVerdict.RECORD) {
      found = e;
    } else if (event instanceof UnwindEvent.Restore e) {
      tellRestore(e);
    } else if (event instanceof MachineEvent.Output e) {
      say("output", "%s", Text.quote(Text.decode(e.bytes())));
    }
  }

  /** Of the walks that find a record, only those that go on to remove it are told. */
  private void tellRestore(UnwindEvent.Restore restore) {
    UnwindEvent.SlotTest test = Objects.requireNonNull(found);
    String function = narrator.function(test.pc());
    say("find", "%s walks up the stack to the slot of %s.", caller(), function);
    say("", "  %s is outside text: not a return address, but the record.", hex(test.value()));
    say("restore", "The slot of %s holds %s again.", function, hex(restore.value()));
  }

  /** The runtime's entry point that the thread is in. */
  private String caller() {
    List<Note.Frame> frames = state.runningFrames();
    return narrator.function(frames.get(frames.size() - 1).pc());
  }

  private void conclude(RunSummary result) {
    RuntimeCounts counts = result.statistics();
    say(
        "exit",
        "Status %s. Stashes: %s. Restores: %s. Thread-local accesses: %s.",
        result.status(),
        counts.stashes(),
        counts.restores(),
        counts.threadLocalAccesses());
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private void say(String heading, String format, Object... values) {
    lines.add(new Line(heading, format.formatted(values)));
  }
}
