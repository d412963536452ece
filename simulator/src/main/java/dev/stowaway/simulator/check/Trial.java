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
import dev.stowaway.support.text.Text;
import dev.stowaway.unwinder.record.Operation;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One monitored run of one program under one scheme. */
final class Trial implements Instrument {
  private final Subject subject;
  private final Program program;
  private final SchemeChoice scheme;
  private final Conditions conditions;
  private final Basis basis;
  private final Monitor monitor;
  private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
  private final FirstLine stderr = new FirstLine();
  private final List<String> warnings = new ArrayList<>();
  private final List<Violation> violations = new ArrayList<>();
  private Map<Operation, Counts> costs = Map.of();
  private boolean usedThreadIdentity;
  private Optional<String> untested = Optional.empty();
  private boolean outOfInstructions;
  private @Nullable Outcome outcome;

  private Trial(
      Subject subject, Program program, SchemeChoice scheme, Conditions conditions, Basis basis) {
    this.subject = subject;
    this.program = program;
    this.scheme = scheme;
    this.conditions = conditions;
    this.basis = basis;
    monitor = Monitor.windingDown(violation -> {}).withShadowStack(conditions.shadowStack());
  }

  /** Runs the program. With no oracle, only the invariants can fail it. */
  static Trial run(
      Machine.Loader loader,
      Subject subject,
      Program program,
      SchemeChoice scheme,
      Conditions conditions,
      Basis basis) {
    Trial trial = new Trial(subject, program, scheme, conditions, basis);
    Streams streams =
        Streams.withInput(subject.stdin())
            .withOutput(trial.stdout)
            .withErrors(trial.stderr)
            .withWarnings(trial.warnings::add);
    RunSummary result =
        Run.execute(
            loader,
            conditions.spec(program.binary()).withScheme(scheme),
            program.image(),
            streams,
            List.of(trial.monitor, trial));
    trial.usedThreadIdentity = result.statistics().threadLocalAccesses() > 0;
    trial.untested =
        result
            .untested()
            .map(
                reason ->
                    result.missedRuntime() || result.statistics().throwCount() > 0
                        ? reason
                        : reason + trial.firstWords());
    result.untested().ifPresent(trial.warnings::remove);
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
      basis
          .oracle()
          .flatMap(each -> each.difference(stdout(), how))
          .ifPresent(difference -> violations.add(wrongOutput(ended, difference)));
    }
  }

  Outcome outcome() {
    return Objects.requireNonNull(outcome);
  }

  List<Violation> violations() {
    return List.copyOf(violations);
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

  Result result() {
    Optional<String> doubt = doubt();
    Verdict unlessFailed = doubt.isPresent() ? Verdict.INCONCLUSIVE : Verdict.PASS;
    return new Result(
        subject,
        scheme,
        violations.isEmpty() ? unlessFailed : Verdict.FAIL,
        violations.isEmpty() ? doubt.orElse(basis.remark()) : aboutFailure(),
        OptionalInt.of(outcome().status()),
        List.copyOf(violations),
        Stream.concat(warnings.stream(), aid().stream()).toList(),
        usedThreadIdentity,
        Reproduction.command(
            subject,
            conditions.asGiven(program.binary()).withScheme(scheme),
            conditions.shadowStack()),
        costs);
  }

  /** Why a run that broke no rule is still no evidence that the scheme is right. */
  private Optional<String> doubt() {
    if (!finished()) {
      return Optional.of(ending());
    }
    if (untested.isPresent()) {
      return untested;
    }
    if (!basis.suffices()) {
      return Optional.of(basis.remark());
    }
    if (!basis.remark().isEmpty() && outcome instanceof Outcome.Killed) {
      return Optional.of(
          ending() + ", and no oracle says whether it should be; give it an expected file");
    }
    return monitor.undecided();
  }

  private String aboutFailure() {
    return isJudgedByOutput()
        ? untested.orElseGet(this::aboutJava)
        : "after that the run was cut short: " + ending();
  }

  /** A program that measures its runtime differs from stock under any scheme in Java. */
  private String aboutJava() {
    boolean onlyOutput = monitor.violations().isEmpty() && outcome instanceof Outcome.Exited;
    return onlyOutput && !scheme.runsInGuest() && subject.expectation().isEmpty()
        ? "a Java scheme uses none of the guest's stack or instructions, so a program that measures those cannot agree with stock"
        : "";
  }

  /** What a program that never threw said first, which is often why it stopped. */
  private String firstWords() {
    FirstLine output = new FirstLine();
    output.write(stdout(), 0, stdout.size());
    return stderr.quoted().or(output::quoted).map(line -> ", after it printed " + line).orElse("");
  }

  /**
   * Only a scheme that borrows the return address needs this aid, so a pass must say that it had
   * it.
   */
  private Optional<String> aid() {
    long returns = costs.getOrDefault(Operation.OTHER, Counts.NONE).traps();
    return returns == 0 || !violations.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "the simulator caught %s into a record, which a native runtime must provide for"
                .formatted(Text.count(returns, "return")));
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
        Oracle.OUTPUT, difference, event, ended.guest().context(), Site.of(ended, pc));
  }
}
