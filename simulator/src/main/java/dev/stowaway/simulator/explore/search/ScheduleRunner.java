package dev.stowaway.simulator.explore.search;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.guest.ExecutionContext;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.machine.Machine;
import dev.stowaway.simulator.check.Conditions;
import dev.stowaway.simulator.check.Oracle;
import dev.stowaway.simulator.check.Subject;
import dev.stowaway.simulator.explore.timeline.TimelineRecorder;
import dev.stowaway.simulator.monitor.Monitor;
import dev.stowaway.simulator.monitor.Violation;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Messages;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.RunSummary;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.simulator.schedule.Choice;
import dev.stowaway.simulator.schedule.Injection;
import dev.stowaway.simulator.schedule.Schedule;
import dev.stowaway.simulator.schedule.ScheduleDriver;
import dev.stowaway.simulator.schedule.Strategy;
import dev.stowaway.simulator.schedule.ThreadStep;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Runs one program again and again, under the monitor, and judges each run. */
public final class ScheduleRunner implements AutoCloseable {
  static final String TIME_WAS_UP = "the time was up; raise --max-time";

  /** A run is given up after this many times the first run's turns, plus {@link #EXTRA_TURNS}. */
  private static final int TURNS_FACTOR = 10;

  private static final int EXTRA_TURNS = 2000;

  private final ElfImage image;
  private final RunSpec spec;
  private final Set<Injection> injections;
  private final String stdin;
  private final Optional<Oracle> oracle;
  private final Set<String> warnings = new LinkedHashSet<>();
  private final Engines engines = new Engines();
  private volatile @Nullable Attempt first;
  private Optional<String> untested = Optional.empty();
  private Optional<String> undecided = Optional.empty();

  /** A run that does not yet count towards the warnings and the doubt. */
  record Finished(
      Attempt attempt,
      List<String> warnings,
      Optional<String> untested,
      Optional<String> undecided) {}

  public ScheduleRunner(Subject subject, ElfImage image, RunSpec spec, Set<Injection> injections) {

    this.spec = spec.withLimits(spec.limits().withDefault(Limit.OUTPUT, Conditions.MAX_OUTPUT));
    this.image = image;
    this.injections = injections;
    stdin = subject.stdin();
    oracle = subject.expectation().map(Oracle::of);
  }

  static StowawayException unrepeatable(Schedule schedule) {
    return new StowawayException(
        "the schedule %s ran differently a second time; a scheme must keep no state in Java"
            .formatted(schedule.token()));
  }

  public boolean hasExpectedFile() {
    return oracle.isPresent();
  }

  /** Why the runs so far are no evidence that the scheme is right, if they are not. */
  public Optional<String> doubt() {
    return untested.or(() -> undecided);
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** One run, which ends early if it goes on for too long or the time is up. */
  public Attempt attempt(Strategy strategy, BooleanSupplier timeIsUp) {
    return attempt(strategy, timeIsUp, List.of());
  }

  public Attempt attempt(Strategy strategy, BooleanSupplier timeIsUp, List<Instrument> watchers) {
    return count(run(strategy, timeIsUp, watchers));
  }

  /** Once the first run has been counted, any thread may call this. */
  Finished run(Strategy strategy, BooleanSupplier timeIsUp, List<Instrument> watchers) {
    return engines.lend(warm -> run(warm, strategy, timeIsUp, Optional.empty(), watchers));
  }

  Attempt count(Finished run) {
    warnings.addAll(run.warnings);
    // What an injected handler throws does not show that the scheme gets the program's exceptions.
    if (first == null || (untested.isPresent() && !hasSignal(run.attempt.schedule()))) {
      untested = run.untested;
    }
    undecided = undecided.or(run::undecided);
    if (first == null) {
      first = run.attempt;
    }
    return run.attempt;
  }

  /**
   * Runs a failure again on a new machine, as {@code run --schedule} would, and records its
   * timeline.
   */
  Conclusion.Failed confirm(Attempt failed) {
    TimelineRecorder recorder = new TimelineRecorder();
    Strategy again = Strategy.following(failed.schedule().deviations());
    Attempt replay =
        count(run(Machine::load, again, () -> false, Optional.of(recorder), List.of()));
    if (!replay.failure().equals(failed.failure())
        || !replay.schedule().equals(failed.schedule())) {
      throw unrepeatable(failed.schedule());
    }
    return new Conclusion.Failed(
        failed.schedule(), failed.preemptions(), failed.failure().orElseThrow(), recorder.table());
  }

  @Override
  public void close() {
    engines.close();
  }

  private Finished run(
      Machine.Loader loader,
      Strategy strategy,
      BooleanSupplier timeIsUp,
      Optional<TimelineRecorder> recorder,
      List<Instrument> watchers) {
    ChoiceLog log = new ChoiceLog(strategy);
    Progress progress = new Progress(log, timeIsUp);
    ScheduleDriver driver = new ScheduleDriver(log, injections, progress);
    Monitor monitor =
        Monitor.windingDown(violation -> recorder.ifPresent(each -> each.addViolation(violation)));
    List<Instrument> instruments = new ArrayList<>(driver.instruments());
    recorder.ifPresent(each -> instruments.add(each.drivenBy(driver)));
    instruments.add(monitor);
    instruments.addAll(watchers);
    ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    List<String> said = new ArrayList<>();
    Streams streams = Streams.withInput(stdin).withOutput(stdout).withWarnings(said::add);
    RunSummary summary = Run.execute(loader, spec, image, streams, instruments);
    Outcome outcome = summary.outcome();

    Optional<String> failure =
        monitor.violations().stream()
            .findFirst()
            .map(Violation::describe)
            .or(() -> wrongEnding(outcome, stdout.toByteArray(), monitor));
    Schedule schedule = new Schedule(injections, driver.taken());
    Attempt attempt =
        new Attempt(schedule, driver.preemptions(), log, outcome, progress.turns, failure);
    return new Finished(attempt, said, summary.untested(), monitor.undecided());
  }

  private static boolean hasSignal(Schedule schedule) {
    return schedule.deviations().stream()
        .anyMatch(
            each ->
                each.choice() instanceof Choice.Inject inject
                    && inject.injection() == Injection.SIGNALS);
  }

  private Optional<String> wrongEnding(Outcome outcome, byte[] stdout, Monitor monitor) {
    if (outcome instanceof Outcome.LimitReached) {
      return Optional.empty();
    } else if (outcome instanceof Outcome.Unsupported unsupported && !monitor.endedInRuntime()) {
      // A schedule fails if the runtime gives up, but not if the machine lacks a feature.
      throw new StowawayException(unsupported.message());
    } else if (oracle.isPresent() && !(outcome instanceof Outcome.Deadlocked)) {
      return oracle.get().difference(stdout, outcome);
    } else if (!(outcome instanceof Outcome.Exited)) {
      return Messages.ending(outcome).or(() -> Optional.of("the program was killed by SIGPIPE"));
    } else if (first != null && first.outcome().status() != outcome.status()) {
      return Optional.of(
          "the program exited with status %d, but with %d in the first schedule"
              .formatted(outcome.status(), first.outcome().status()));
    }
    return Optional.empty();
  }

  private final class Progress implements ScheduleDriver.Listener {
    private final ChoiceLog log;
    private final BooleanSupplier timeIsUp;
    private long turns;

    Progress(ChoiceLog log, BooleanSupplier timeIsUp) {
      this.log = log;
      this.timeIsUp = timeIsUp;
    }

    @Override
    public void accessed(ExecutionContext context, ThreadStep access) {
      log.accessed(context, access);
    }

    @Override
    public void turnBegins() {
      turns++;
      if (first != null && turns > TURNS_FACTOR * first.turns() + EXTRA_TURNS) {
        throw RunEnded.atLimit("it ran far longer than the first schedule, and may never end");
      } else if (timeIsUp.getAsBoolean()) {
        throw RunEnded.atLimit(TIME_WAS_UP);
      }
    }
  }
}
