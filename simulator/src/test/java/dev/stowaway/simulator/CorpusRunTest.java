package dev.stowaway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.compile.ReferenceRun;
import dev.stowaway.programs.corpus.Matrix;
import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.simulator.monitor.Monitor;
import dev.stowaway.simulator.observe.AbiListener;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.JavaRuntime;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.RuntimeCounts;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds Stowaway against the expected file of every corpus program. */
@org.junit.jupiter.api.parallel.Execution(ExecutionMode.CONCURRENT)
class CorpusRunTest {
  /** These end inside a handler or a cleanup, or leave one by longjmp. */
  private static final Set<String> ABANDON_RECORDS =
      Set.of(
          "exit_in_handler",
          "fiber_stack_reused",
          "longjmp_out_of_catch",
          "longjmp_retries_same_call",
          "longjmp_same_frame",
          "null_call_in_handler",
          "registered_frames",
          "specification_terminates",
          "terminate_destructor_throws",
          "terminate_from_noexcept",
          "terminate_handler_at_throw",
          "terminate_no_handler",
          "thread_reuses_stack",
          "thread_terminates",
          "uncaught_aborts",
          "verbose_terminate");

  /** In these a new frame has the address and the return address of one that is in a handler. */
  private static final Set<String> REPEAT_A_FRAME =
      Set.of(
          "fiber_stack_reused",
          "fibers_copy_one_stack",
          "longjmp_retries_same_call",
          "thread_reuses_stack");

  /**
   * The landing pads that the runtime says it has entered, and those that the observer has seen.
   */
  private static final class Landings implements Instrument, AbiListener {
    final Set<Long> reported = new HashSet<>();
    final Set<Long> observed = new HashSet<>();

    @Override
    public EventSink events() {
      return event -> note(event, reported);
    }

    @Override
    public void started(Run run) {
      run.runtime().observer().listen(this);
    }

    @Override
    public void event(UnwindEvent event) {
      note(event, observed);
    }

    private static void note(Event event, Set<Long> pads) {
      if (event instanceof UnwindEvent.Landing landing) {
        pads.add(landing.landingPad() ^ landing.cfa() << 24);
      }
    }
  }

  static Stream<Matrix.Case> withinLimits() {
    return Matrix.selected().stream().filter(c -> c.program().directives().limit().isEmpty());
  }

  /**
   * One build of each program for each ISA. To keep the standard run short, a program that the
   * library gets right takes every other ISA.
   */
  static Stream<Matrix.Case> defaultBuilds() {
    return Matrix.selected().stream()
        .filter(c -> c.program().defaultBuild(c.build().target()).equals(Optional.of(c.build())))
        .filter(
            c ->
                "full".equals(System.getProperty("stowaway.matrix"))
                    || c.program().directives().stockDiffers()
                    || (c.program().name().hashCode() + c.build().target().ordinal()) % 2 == 0);
  }

  /** tls and frame-table share the builds that the library gets right. */
  private static Stream<Matrix.Case> half(int which) {
    return defaultBuilds()
        .filter(
            c ->
                "full".equals(System.getProperty("stowaway.matrix"))
                    || c.program().directives().stockDiffers()
                    || ((c.program().name().hashCode() + c.build().target().ordinal()) >> 1 & 1)
                        == which);
  }

  static Stream<Matrix.Case> tlsIsWrongOnlyWhereStateMustFollowAStack() {
    return half(0);
  }

  static Stream<Matrix.Case> frameTableIsWrongOnlyWhereAFrameIsRepeated() {
    return half(1);
  }

  @ParameterizedTest
  @MethodSource
  void frameTableIsWrongOnlyWhereAFrameIsRepeated(Matrix.Case each) {
    Monitor monitor = new Monitor();

    Captured run = Captured.run(each.program(), each.build(), "frame-table", monitor);

    if (REPEAT_A_FRAME.contains(each.program().name())) {
      assertThat(run.seen())
          .as("%s", each)
          .isNotEqualTo(each.program().expectation().orElseThrow());
    } else {
      assertThat(run.seen())
          .as("%s: %s", each, run)
          .isEqualTo(each.program().expectation().orElseThrow());
      assertThat(monitor.violations()).as("%s", each).isEmpty();
    }
    assertThat(run.statistics().threadLocalAccesses()).as("%s", each).isZero();
  }

  @ParameterizedTest
  @MethodSource("withinLimits")
  void raSlotGivesTheExpectedResultWithNoThreadLocalAccess(Matrix.Case each) {
    Monitor monitor = new Monitor();
    Landings landings = new Landings();

    Captured run = Captured.run(each.program(), each.build(), "ra-slot", monitor, landings);

    assertThat(run.seen())
        .as("%s: %s", each, run)
        .isEqualTo(each.program().expectation().orElseThrow());
    assertThat(run.warnings()).as("%s", each).isEmpty();
    assertThat(monitor.violations()).as("%s", each).isEmpty();
    assertThat(monitor.undecided()).as("%s", each).isEmpty();
    // Its other language has no table of landing pads for the observer to read.
    if (!each.program().name().equals("own_personality")) {
      assertThat(landings.observed)
          .as("%s", each)
          .containsExactlyInAnyOrderElementsOf(landings.reported);
    }
    RuntimeCounts counts = run.statistics();
    assertThat(counts.threadLocalAccesses()).as("%s", each).isZero();
    if (!ABANDON_RECORDS.contains(each.program().name())) {
      assertThat(counts.restores()).as("%s", each).isEqualTo(counts.stashes());
      assertThat(counts.liveRecordsAtExit()).as("%s", each).isZero();
    }
  }

  @ParameterizedTest
  @MethodSource("defaultBuilds")
  void stockDoesWhatTheProgramDoesOutsideStowaway(Matrix.Case each) {
    TestProgram program = each.program();
    Execution oracle =
        ReferenceRun.run(
            new CompilerDriver().compile(program, each.build()), each.build(), program.stdin());

    Monitor monitor = new Monitor();

    Captured run = Captured.run(program, each.build(), "stock", monitor);

    // libgcc for ARM aborts on throw_from_sigsegv before it has given any answer.
    boolean breaks = program.directives().stockDiffers() && !program.name().startsWith("throw_");
    assertThat(monitor.violations().isEmpty())
        .as("%s: %s", each, monitor.violations())
        .isEqualTo(!breaks);

    if (program.directives().stockDiffers()) {
      // The wrong answer may come from freed memory, so it need not be the same wrong answer.
      assertThat(run.seen()).as("%s", each).isNotEqualTo(program.expectation().orElseThrow());
    } else {
      assertThat(run.result().status()).as("%s: %s", each, run).isEqualTo(oracle.status());
      assertThat(run.stdout()).as("%s", each).isEqualTo(oracle.stdout());
    }
  }

  @ParameterizedTest
  @MethodSource
  void tlsIsWrongOnlyWhereStateMustFollowAStack(Matrix.Case each) {
    TestProgram program = each.program();
    // Its records cure rethrow_while_rethrowing, where the libraries share one header.
    // Its unwinder cures throw_from_sigsegv, where libgcc for ARM looks up the wrong instruction.
    boolean wrong = program.directives().stockDiffers() && !program.name().matches("(re)?throw_.*");
    Monitor monitor = new Monitor();

    Captured run = Captured.run(program, each.build(), "tls", monitor);

    assertThat(run.seen().equals(program.expectation().orElseThrow()))
        .as("%s: %s", each, run)
        .isEqualTo(!wrong);
    assertThat(monitor.violations().isEmpty())
        .as("%s: %s", each, monitor.violations())
        .isEqualTo(!wrong);
    assertThat(run.statistics().threadLocalAccesses())
        .isGreaterThanOrEqualTo(run.statistics().stashes());
  }

  @ParameterizedTest
  @MethodSource("defaultBuilds")
  void aFreshRuntimeBeforeEveryCallChangesNothing(Matrix.Case each) {
    RunSpec spec = Captured.spec(each.program(), each.build(), "ra-slot");
    List<Event> kept = new ArrayList<>();
    List<Event> forgotten = new ArrayList<>();
    Instrument forgetful =
        new Instrument() {
          @Override
          public void started(Run run) {
            ((JavaRuntime) run.runtime()).forgetBetweenCalls();
          }
        };

    String stdin = each.program().stdin();
    Captured usual = Captured.run(spec, stdin, Captured.collecting(Event.class, kept));
    Captured fresh =
        Captured.run(spec, stdin, Captured.collecting(Event.class, forgotten), forgetful);

    assertThat(fresh).as("%s", each).isEqualTo(usual);
    assertThat(forgotten).as("%s", each).isNotEmpty().isEqualTo(kept);
  }
}
