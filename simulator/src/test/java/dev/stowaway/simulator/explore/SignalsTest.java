package dev.stowaway.simulator.explore;

import static dev.stowaway.simulator.explore.Explorations.bound;
import static dev.stowaway.simulator.explore.Explorations.explore;
import static dev.stowaway.simulator.explore.Explorations.failure;
import static dev.stowaway.simulator.explore.Explorations.locate;
import static dev.stowaway.simulator.explore.Explorations.spec;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.machine.WarmStart;
import dev.stowaway.simulator.explore.search.Conclusion;
import dev.stowaway.simulator.monitor.Site;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.simulator.schedule.Choice;
import dev.stowaway.simulator.schedule.ChoicePoint;
import dev.stowaway.simulator.schedule.Injection;
import dev.stowaway.simulator.schedule.ScheduleDriver;
import dev.stowaway.simulator.schedule.Strategy;
import dev.stowaway.simulator.schedule.ThreadStep;
import dev.stowaway.unwinder.builtin.RaSlot;
import dev.stowaway.unwinder.scheme.Field;
import dev.stowaway.unwinder.scheme.Frame;
import dev.stowaway.unwinder.scheme.Port;
import dev.stowaway.unwinder.scheme.Repair;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The claims about signals in docs/findings-signals.md. */
class SignalsTest {
  private static final Choice QUERY = new Choice.Inject(Injection.SIGNALS, 0);

  @ParameterizedTest
  @CsvSource({
    "ARM64, lesson:two-exceptions",
    "X86_64, lesson:two-exceptions",
    "ARM64, lesson:rethrow",
    "X86_64, lesson:destructors",
    "ARM64, corpus:tail_call_end_catch",
    "X86_64, corpus:tail_call_end_catch",
    "ARM64, corpus:pac_ret_tail_call"
  })
  void raSlotHoldsAtEveryStep(Isa isa, String given) {
    ExplorationReport report = explore(locate(given, isa), "ra-slot", bound(0), Injection.SIGNALS);

    assertThat(report.conclusion())
        .isInstanceOfSatisfying(
            Conclusion.Held.class, held -> assertThat(held.injected()).isGreaterThan(80));
    assertThat(report.warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "ARM64, corpus:tail_call_end_catch, ldp .*;b .*",
    "ARM64, corpus:pac_ret_tail_call, ldp .*;autiasp;b .*",
    "X86_64, corpus:tail_call_end_catch, (add|pop) .*;jmp .*"
  })
  void aHandlerFindsTheExceptionFromTheEpilogueToTheTailCall(Isa isa, String given, String tail) {
    List<Sighting> window =
        sightings(locate(given, isa), "ra-slot").stream().filter(each -> each.inEpilogue).toList();

    assertThat(window).allMatch(each -> each.current != 0);
    assertThat(window.stream().map(each -> each.instruction).collect(Collectors.joining("\n")))
        .containsPattern(tail.replace(";", "\n"));
  }

  /** The record is in no slot, or on no list, while _Unwind_Resume takes it to the next frame. */
  @ParameterizedTest
  @ValueSource(strings = {"ra-slot", "frame-table", "tls"})
  void theUncaughtCountDipsBetweenTwoLandingPads(String scheme) {
    List<String> answers = new ArrayList<>();
    for (Sighting each : sightings(locate("lesson:destructors", Isa.ARM64), scheme)) {
      String answer = each.function + " " + each.uncaught;
      if (each.function.startsWith("_")
          && answers.lastIndexOf(answer) < Math.max(0, answers.size() - 1)) {
        answers.add(answer);
      }
    }

    assertThat(answers)
        .startsWith("__cxa_throw 0")
        .doesNotContain("__cxa_throw 1")
        .containsSequence("_Unwind_Resume 1", "_Unwind_Resume 0")
        .containsSequence("__cxa_begin_catch 1", "__cxa_begin_catch 0");
  }

  @Test
  void writingTheSlotBeforeTheRecordBreaks() {
    Program program = locate("lesson:two-exceptions", Isa.ARM64);
    RunSpec spec =
        RunSpec.of(program.binary()).withScheme(SchemeChoice.custom("slot-first", SlotFirst::new));
    assertThat(explore(program, spec, bound(0)).conclusion()).isInstanceOf(Conclusion.Held.class);

    Conclusion.Failed failed = failure(explore(program, spec, bound(0), Injection.SIGNALS));

    assertThat(failed.failure()).contains("the active exception cannot be decided");
  }

  @Test
  void aHandlerThatInterruptsTheFirstUseOfAKeyMakesASecondBlock() {
    ExplorationReport report =
        explore(
            locate("lesson:first-throw", Isa.ARM64),
            "pthread-key-once",
            bound(0),
            Injection.SIGNALS);

    assertThat(failure(report).failure()).startsWith("one-block-per-thread");
  }

  /** What the querying handler sees at each step in turn. */
  private static List<Sighting> sightings(Program program, String scheme) {
    List<Sighting> all = new ArrayList<>();
    try (WarmStart warm = new WarmStart()) {
      while (true) {
        Sighting sighting = new Sighting(all.size());
        List<Instrument> instruments =
            new ScheduleDriver(sighting, Set.of(Injection.SIGNALS)).instruments();
        instruments.add(sighting);
        Run.execute(warm, spec(program, scheme), program.image(), Streams.none(), instruments);
        if (sighting.stepsToGo >= 0) {
          return all;
        }
        all.add(sighting);
      }
    }
  }

  private static final class Sighting implements Strategy, Instrument {
    private @Nullable Run run;
    private boolean asking;
    int stepsToGo;
    boolean inEpilogue;
    String function = "";
    String instruction = "";
    long current;
    long uncaught;

    Sighting(int step) {
      stepsToGo = step;
    }

    @Override
    public Optional<Choice> choose(ChoicePoint point) {
      if (!point.choices().contains(QUERY) || stepsToGo-- != 0) {
        return Optional.empty();
      }
      inEpilogue = point.step().kind() == ThreadStep.Kind.INSTRUCTION;
      return Optional.of(QUERY);
    }

    @Override
    public void started(Run started) {
      run = started;
    }

    @Override
    public EventSink events() {
      return event -> {
        if (event instanceof MachineEvent.Signal signal) {
          Run running = Objects.requireNonNull(run);
          function = running.guest().code().nameAt(signal.pc());
          instruction = inEpilogue ? Site.of(running, signal.pc()).instruction() : "";
          asking = true;
        } else if (asking && event instanceof UnwindEvent.Query query) {
          asking = query.question() != UnwindEvent.Question.UNCAUGHT_COUNT;
          current = asking ? query.answer() : current;
          uncaught = query.answer();
        }
      };
    }
  }

  /** ra-slot with its three stores in the other order. */
  private static final class SlotFirst implements Scheme {
    private final RaSlot raSlot =
        new RaSlot(
            Stream.of(Repair.values()).filter(Repair::isDefault).collect(Collectors.toSet()));

    @Override
    public void stash(Port port, Frame frame, long record) {
      long displaced = frame.loadSlot();
      frame.storeSlot(frame.sign(record));
      port.store(record, Field.SLOT, frame.slot());
      port.store(record, Field.DISPLACED, displaced);
    }

    @Override
    public long find(Port port, LongPredicate wanted) {
      return raSlot.find(port, wanted);
    }

    @Override
    public long restore(Port port, LongPredicate wanted) {
      return raSlot.restore(port, wanted);
    }

    @Override
    public long returnAddress(Port port, Frame frame) {
      return raSlot.returnAddress(port, frame);
    }
  }
}
