package dev.stowaway.simulator.explore;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.machine.Machine;
import dev.stowaway.emulator.machine.WarmStart;
import dev.stowaway.simulator.check.Conditions;
import dev.stowaway.simulator.check.Oracle;
import dev.stowaway.simulator.check.Subject;
import dev.stowaway.simulator.monitor.Monitor;
import dev.stowaway.simulator.monitor.Violation;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Messages;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.Streams;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Runs one program again and again, under the monitor, and judges each run. */
final class Experiment implements AutoCloseable {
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
  private final WarmStart warm = new WarmStart();
  private @Nullable Attempt first;

  Experiment(Subject subject, ElfImage image, RunSpec spec, Set<Injection> injections) {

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

  boolean hasExpectedFile() {
    return oracle.isPresent();
  }

  List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** One run, which ends early if it goes on for too long or the time is up. */
  Attempt attempt(Strategy strategy, BooleanSupplier timeIsUp) {
    return attempt(strategy, timeIsUp, List.of());
  }

  Attempt attempt(Strategy strategy, BooleanSupplier timeIsUp, List<Instrument> watchers) {
    return attempt(strategy, timeIsUp, Optional.empty(), watchers);
  }

  /**
   * Runs a failure again on a new machine, as {@code run --schedule} would, and records its
   * timeline.
   */
  Conclusion.Failed confirm(Attempt failed) {
    Story recorder = new Story();
    Strategy again = Strategy.following(failed.schedule().deviations());
    Attempt replay = attempt(again, () -> false, Optional.of(recorder), List.of());
    if (!replay.failure().equals(failed.failure())
        || !replay.schedule().equals(failed.schedule())) {
      throw unrepeatable(failed.schedule());
    }
    return new Conclusion.Failed(
        failed.schedule(), failed.preemptions(), failed.failure().orElseThrow(), recorder.table());
  }

  @Override
  public void close() {
    warm.close();
  }

  private Attempt attempt(
      Strategy strategy,
      BooleanSupplier timeIsUp,
      Optional<Story> recorder,
      List<Instrument> watchers) {
    Trail log = new Trail(strategy);
    Progress progress = new Progress(log, timeIsUp);
    Director driver = new Director(log, injections, progress);
    Monitor monitor =
        Monitor.windingDown(violation -> recorder.ifPresent(each -> each.addViolation(violation)));
    List<Instrument> instruments = new ArrayList<>(driver.instruments());
    recorder.ifPresent(each -> instruments.add(each.drivenBy(driver)));
    instruments.add(monitor);
    instruments.addAll(watchers);
    ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    Streams streams = Streams.withInput(stdin).withOutput(stdout).withWarnings(warnings::add);

    Outcome outcome =
        Run.execute(recorder.isPresent() ? Machine::load : warm, spec, image, streams, instruments)
            .outcome();

    Optional<String> failure =
        monitor.violations().stream()
            .findFirst()
            .map(Violation::describe)
            .or(() -> wrongEnding(outcome, stdout.toByteArray(), monitor));
    Schedule schedule = new Schedule(injections, driver.taken());
    Attempt attempt =
        new Attempt(schedule, driver.preemptions(), log, outcome, progress.turns, failure);
    first = first == null ? attempt : first;
    return attempt;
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

  private final class Progress implements Director.Listener {
    private final Trail log;
    private final BooleanSupplier timeIsUp;
    private long turns;

    Progress(Trail log, BooleanSupplier timeIsUp) {
      this.log = log;
      this.timeIsUp = timeIsUp;
    }

    @Override
    public void accessed(int thread, Step access) {
      log.accessed(thread, access);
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
