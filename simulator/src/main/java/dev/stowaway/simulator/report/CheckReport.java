package dev.stowaway.simulator.report;

import dev.stowaway.simulator.check.Result;
import dev.stowaway.simulator.check.Subject;
import dev.stowaway.simulator.check.Verdict;
import dev.stowaway.simulator.cost.Costs;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.support.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * All that a check found, for the writers of the several formats.
 *
 * @param results row by row, with a result for each scheme in each row
 * @param notes what was left out or replaced
 * @param costs empty unless they were asked for
 */
public record CheckReport(
    List<SchemeChoice> schemes, List<Result> results, List<String> notes, List<Costs> costs) {

  private static final String NOT_USED = "not used";

  public boolean has(Verdict verdict) {
    return results.stream().anyMatch(result -> result.verdict() == verdict);
  }

  List<List<Result>> rows() {
    int width = schemes.size();
    return IntStream.range(0, results.size() / width)
        .mapToObj(row -> results.subList(row * width, (row + 1) * width))
        .toList();
  }

  List<Result> of(SchemeChoice scheme) {
    return results.stream().filter(result -> result.scheme().equals(scheme)).toList();
  }

  /** Failures, and then inconclusive runs. Short programs come first, being easiest to read. */
  List<Result> problemsOf(SchemeChoice scheme) {
    return of(scheme).stream()
        .filter(CheckReport::isProblem)
        .sorted(Comparator.comparing(Result::verdict).thenComparing(CheckReport::sourceLength))
        .toList();
  }

  /** What qualifies the passes, with one line for each thing that is said of a program. */
  List<String> remarks() {
    Map<String, List<String>> schemesByRemark = new LinkedHashMap<>();
    for (Result result : results.stream().filter(each -> each.verdict() == Verdict.PASS).toList()) {
      Subject subject = result.subject();
      for (String remark : result.remarks()) {
        String text =
            "on %s (%s): %s".formatted(Text.safe(subject.name()), subject.buildLabel(), remark);
        schemesByRemark
            .computeIfAbsent(text, unused -> new ArrayList<>())
            .add(Text.safe(result.scheme().label()));
      }
    }
    return schemesByRemark.entrySet().stream()
        .map(each -> String.join(", ", each.getValue()) + " " + each.getKey())
        .toList();
  }

  /** What keeps the last column of the totals from being misread, if it could be. */
  Optional<String> caveat() {
    return schemes.stream().anyMatch(scheme -> threadLocalState(scheme).equals(NOT_USED))
        ? Optional.of(
            "\"not used\" does not mean right on fibers: a scheme may tell threads apart by their stacks.")
        : Optional.empty();
  }

  static boolean isProblem(Result result) {
    return result.verdict() == Verdict.FAIL || result.verdict() == Verdict.INCONCLUSIVE;
  }

  Table verdicts() {
    List<String> header = new ArrayList<>(List.of("program", "build"));
    schemes.forEach(scheme -> header.add(Text.safe(scheme.label())));
    return new Table(header, rows().stream().map(CheckReport::cells).toList());
  }

  Table summary() {
    List<String> header = new ArrayList<>(List.of("scheme"));
    Stream.of(Verdict.values()).forEach(verdict -> header.add(verdict.toString()));
    header.add("thread-local state");
    return new Table(header, schemes.stream().map(this::totals).toList());
  }

  private List<String> totals(SchemeChoice scheme) {
    List<Result> own = of(scheme);
    List<String> cells = new ArrayList<>(List.of(Text.safe(scheme.label())));
    for (Verdict verdict : Verdict.values()) {
      cells.add(String.valueOf(own.stream().filter(each -> each.verdict() == verdict).count()));
    }
    cells.add(threadLocalState(scheme));
    return cells;
  }

  /** Of a runtime in the guest, only its instructions tell, and only the probe's are followed. */
  private String threadLocalState(SchemeChoice scheme) {
    if (of(scheme).stream().allMatch(each -> each.status().isEmpty())) {
      return "-";
    }
    if (scheme.runsInGuest()) {
      return "see --costs";
    }
    return of(scheme).stream().anyMatch(Result::usedThreadIdentity) ? "used" : NOT_USED;
  }

  private static List<String> cells(List<Result> row) {
    List<String> cells = new ArrayList<>();
    cells.add(Text.safe(row.get(0).subject().name()));
    cells.add(row.get(0).subject().buildLabel());
    row.forEach(result -> cells.add(mark(result.verdict())));
    return cells;
  }

  static String mark(Verdict verdict) {
    return switch (verdict) {
      case PASS -> "pass";
      case FAIL -> "FAIL";
      case INCONCLUSIVE -> "?";
      case NOT_APPLICABLE -> "n/a";
    };
  }

  private static int sourceLength(Result result) {
    return result.subject().source().map(program -> program.source().length()).orElse(0);
  }
}
