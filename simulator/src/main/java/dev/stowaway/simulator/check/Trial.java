package dev.stowaway.simulator.check;

import dev.stowaway.abi.event.Outcome;
import dev.stowaway.emulator.machine.Machine;
import dev.stowaway.simulator.cost.Counts;
import dev.stowaway.simulator.monitor.Monitor;
import dev.stowaway.simulator.monitor.Site;
import dev.stowaway.simulator.monitor.Violation;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSummary;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.unwinder.record.Operation;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** One monitored run of one program under one scheme. */
final class Trial implements Instrument {
  private final Subject subject;
  private final Program program;
  private final SchemeChoice scheme;
  private final Conditions conditions;
  private final Optional<Oracle> oracle;
  private final Monitor monitor = Monitor.windingDown(violation -> {});
  private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
  private final List<String> warnings = new ArrayList<>();
  private final List<Violation> violations = new ArrayList<>();
  private Map<Operation, Counts> costs = Map.of();
  private boolean usedThreadIdentity;
  private boolean outOfInstructions;
  private @Nullable Outcome outcome;

  private Trial(
      Subject subject,
      Program program,
      SchemeChoice scheme,
      Conditions conditions,
      Optional<Oracle> oracle) {
    this.subject = subject;
    this.program = program;
    this.scheme = scheme;
    this.conditions = conditions;
    this.oracle = oracle;
  }

  /** Runs the program. With no oracle, only the invariants can fail it. */
  static Trial run(
      Machine.Loader loader,
      Subject subject,
      Program program,
      SchemeChoice scheme,
      Conditions conditions,
      Optional<Oracle> oracle) {
    Trial trial = new Trial(subject, program, scheme, conditions, oracle);
    Streams streams =
        Streams.withInput(subject.stdin())
            .withOutput(trial.stdout)
            .withWarnings(trial.warnings::add);
    RunSummary result =
        Run.execute(
            loader,
            conditions.spec(program.binary()).withScheme(scheme),
            program.image(),
            streams,
            List.of(trial.monitor, trial));
    trial.usedThreadIdentity = result.statistics().threadLocalAccesses() > 0;
    return trial;
  }

  @Override
  public void started(Run started) {
    started.machine().limitInstructions(conditions.budget());
  }

  @Override
  public void ended(Run ended, Outcome how) {
    outcome = how;
    outOfInstructions =
        how instanceof Outcome.LimitReached && ended.machine().isOutOfInstructions();
    costs = Counts.byOperation(ended);
    violations.addAll(monitor.violations());
    if (isJudgedByOutput()) {
      oracle
          .flatMap(each -> each.difference(stdout(), how))
          .ifPresent(difference -> violations.add(wrongOutput(ended, difference)));
    }
  }

  Outcome outcome() {
    return Objects.requireNonNull(outcome);
  }

  byte[] stdout() {
    return stdout.toByteArray();
  }

  boolean finished() {
    return Oracle.isFinished(outcome());
  }

  /** Why the run did not finish. */
  String ending() {
    String ending = Oracle.ending(outcome()).orElse("");
    // After a violation the budget is the monitor's, which the option does not raise.
    return outOfInstructions && violations.isEmpty()
        ? ending + "; raise --max-instructions"
        : ending;
  }

  /**
   * The result.
   *
   * @param whyNoOracle empty if there is one, or if this run is the oracle
   */
  Result result(String whyNoOracle) {
    String reason = finished() ? whyNoOracle : ending();
    Verdict verdict = reason.isEmpty() ? Verdict.PASS : Verdict.INCONCLUSIVE;
    return new Result(
        subject,
        scheme,
        violations.isEmpty() ? verdict : Verdict.FAIL,
        violations.isEmpty() ? reason : cutShort(),
        OptionalInt.of(outcome().status()),
        List.copyOf(violations),
        List.copyOf(warnings),
        usedThreadIdentity,
        Reproduction.command(subject, conditions.asGiven(program.binary()).withScheme(scheme)),
        costs);
  }

  private String cutShort() {
    return isJudgedByOutput() ? "" : "after that the run was cut short: " + ending();
  }

  /** A scheme fails if the runtime gives up, but not if the machine lacks a feature. */
  private boolean isJudgedByOutput() {
    return finished()
        || outcome instanceof Outcome.Deadlocked
        || (outcome instanceof Outcome.Unsupported && monitor.endedInRuntime());
  }

  private Violation wrongOutput(Run ended, String difference) {
    long pc = ended.guest().registers().pc();
    String event = outcome instanceof Outcome.Exited ? "exit" : "stop";
    if (outcome instanceof Outcome.Killed killed) {
      pc = killed.pc();
      event = "signal";
    }
    return new Violation(
        Oracle.OUTPUT, difference, event, ended.guest().threadId(), Site.of(ended, pc));
  }
}
