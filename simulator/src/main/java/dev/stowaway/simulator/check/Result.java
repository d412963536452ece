package dev.stowaway.simulator.check;

import dev.stowaway.simulator.cost.Counts;
import dev.stowaway.simulator.monitor.Violation;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.support.text.Text;
import dev.stowaway.unwinder.record.Operation;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * One cell of the verdict table. All its text is safe to print.
 *
 * @param reason why it is inconclusive or not applicable, or what qualifies another verdict
 * @param status as {@code stowaway run} would give it without the monitor; empty with no run
 * @param violations why it failed, in the order found: the monitor's, then {@link Oracle#OUTPUT}
 * @param warnings what the simulator has to say about the run
 * @param command a shell command that makes the same run
 * @param costs what each operation took, over the whole run; empty for {@code stock}
 */
public record Result(
    Subject subject,
    SchemeChoice scheme,
    Verdict verdict,
    String reason,
    OptionalInt status,
    List<Violation> violations,
    List<String> warnings,
    boolean usedThreadIdentity,
    String command,
    Map<Operation, Counts> costs) {

  static Result without(Subject subject, SchemeChoice scheme, Verdict verdict, String reason) {
    return new Result(
        subject,
        scheme,
        verdict,
        reason,
        OptionalInt.empty(),
        List.of(),
        List.of(),
        false,
        "",
        Map.of());
  }

  /** Whether there was no run because the compiler or the linker refused the program. */
  public boolean isUncompiled() {
    return verdict == Verdict.INCONCLUSIVE && status.isEmpty();
  }

  /** Whether the failure would show without the monitor. */
  public boolean differsFromOracle() {
    return violations.stream().anyMatch(each -> each.invariant().equals(Oracle.OUTPUT));
  }

  /** What qualifies a pass. */
  public List<String> remarks() {
    return Stream.concat(Stream.of(reason).filter(text -> !text.isEmpty()), warnings.stream())
        .toList();
  }

  /** As in "tls on fiber_switch_in_catch (arm64)". */
  public String title() {
    return Text.safe(
        "%s on %s (%s)".formatted(scheme.label(), subject.name(), subject.buildLabel()));
  }

  /** The violations, the reason, the warnings and the command that repeats the run. */
  public String explanation() {
    StringBuilder text = new StringBuilder();
    violations.forEach(violation -> text.append(violation.describe()).append('\n'));
    text.append(reason.isEmpty() ? "" : reason + "\n");
    warnings.forEach(warning -> text.append("warning: ").append(warning).append('\n'));
    return text + (command.isEmpty() ? "" : "$ " + command + "\n");
  }
}
