package dev.stowaway.simulator.findings;

import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.check.Check;
import dev.stowaway.simulator.check.Conditions;
import dev.stowaway.simulator.check.Result;
import dev.stowaway.simulator.check.Selection;
import dev.stowaway.simulator.check.Verdict;
import dev.stowaway.simulator.check.Workers;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Targets;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The runs that the findings rest on, each made once, on every ISA. */
final class Evidence {
  /** Only the budget of instructions can end a run, so a slow host finds the same. */
  private static final Conditions CONDITIONS =
      new Conditions(Conditions.DEFAULT.budget(), Duration.ofDays(1), 0);

  private static final Map<String, List<Result>> RESULTS = new ConcurrentHashMap<>();

  private Evidence() {}

  /** A scheme by its label, such as {@code ra-slot scan-stack=on}. */
  static SchemeChoice scheme(String label) {
    List<String> words = List.of(label.split(" ", -1));
    return SchemeChoice.builtin(
        words.get(0),
        words.stream()
            .skip(1)
            .map(setting -> setting.split("=", -1))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
  }

  /** The results for a corpus program, wherever it and the scheme exist. */
  static List<Result> of(String scheme, String program) {
    return RESULTS.computeIfAbsent(scheme + " " + program, unused -> run(scheme, program));
  }

  private static List<Result> run(String scheme, String program) {
    Selection selection =
        Selection.of(
            List.of(Program.CORPUS + program),
            Stream.of(Target.values()).map(Targets::isaOf).toList(),
            List.of());
    return new Check(List.of(scheme(scheme)), CONDITIONS, Workers.cores())
        .run(selection.subjects(), () -> {}).stream()
            .filter(result -> result.verdict() != Verdict.NOT_APPLICABLE)
            .toList();
  }

  static boolean passes(String scheme, String program) {
    return of(scheme, program).stream().allMatch(result -> result.verdict() == Verdict.PASS);
  }

  /** What happened, as a cell of a table. ISAs are named only where they differ. */
  static String cell(String scheme, String program) {
    Map<String, String> isas = new LinkedHashMap<>();
    for (Result result : of(scheme, program)) {
      isas.merge(describe(result), result.subject().isa().toString(), (a, b) -> a + ", " + b);
    }
    return isas.entrySet().stream()
        .map(each -> isas.size() == 1 ? each.getKey() : each.getValue() + ": " + each.getKey())
        .collect(Collectors.joining("; "));
  }

  private static String describe(Result result) {
    if (result.verdict() != Verdict.FAIL) {
      return result.verdict().toString();
    }
    return "**" + symptom(result) + "**" + (result.warnings().isEmpty() ? "" : ", with a warning");
  }

  /** What someone without the monitor would notice, or else the invariant. */
  private static String symptom(Result result) {
    if (!result.differsFromOracle()) {
      return result.violations().get(0).invariant().name();
    }
    int status = result.status().orElseThrow();
    int expected = result.subject().source().orElseThrow().expectation().orElseThrow().status();
    if (status == expected) {
      return "wrong output";
    }
    return switch (status) {
      case 128 + 6 -> "aborts";
      case 128 + 4, 128 + 7, 128 + 11 -> "crashes";
      case 124 -> "hangs";
      default -> "wrong exit status";
    };
  }
}
