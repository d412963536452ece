package dev.stowaway.simulator.report;

import dev.stowaway.simulator.check.Result;
import dev.stowaway.simulator.check.Verdict;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.support.text.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The table, the failures, the costs, and last the totals, which stay on the screen. */
public final class TerminalReport {
  /** How many failures are explained, over all schemes, unless the user asks for all. */
  private static final int FAILURES_SHOWN = 24;

  private static final int REMARKS_SHOWN = 8;

  private static final Map<String, String> COLOURS =
      Map.of(
          CheckReport.mark(Verdict.PASS), "32",
          CheckReport.mark(Verdict.FAIL), "1;31",
          CheckReport.mark(Verdict.INCONCLUSIVE), "1;33");

  private TerminalReport() {}

  public static String of(CheckReport report, boolean allFailures, boolean colour) {
    StringBuilder text = new StringBuilder();
    text.append(report.verdicts().text(cell -> colour ? paint(cell) : cell));
    int share = Math.max(FAILURES_SHOWN / report.schemes().size(), 1);
    Set<String> told = new HashSet<>();
    for (SchemeChoice scheme : report.schemes()) {
      // What keeps a program from testing one scheme mostly keeps it from testing them all.
      List<Result> problems =
          report.problemsOf(scheme).stream()
              .filter(
                  each -> allFailures || each.verdict() == Verdict.FAIL || told.add(cause(each)))
              .toList();
      int shown = allFailures ? problems.size() : Math.min(share, problems.size());
      for (Result result : problems.subList(0, shown)) {
        text.append("\n%s: %s\n".formatted(result.verdict(), result.title()));
        text.append(result.explanation().indent(2));
      }
      if (shown < problems.size()) {
        text.append(
            "\n%s has %d more, which --verbose shows\n"
                .formatted(Text.safe(scheme.label()), problems.size() - shown));
      }
    }
    remarks(text, report.remarks(), allFailures);
    CostTables.all(report.costs())
        .forEach((title, table) -> text.append("\n" + title + "\n" + table.text(cell -> cell)));
    return text
        + "\n"
        + report.summary().text(cell -> cell)
        + report.caveat().map(line -> line + "\n").orElse("");
  }

  private static String cause(Result result) {
    return String.join(
        "\n", result.subject().given(), result.subject().buildLabel(), result.reason());
  }

  private static void remarks(StringBuilder text, List<String> remarks, boolean all) {
    int shown = all ? remarks.size() : Math.min(REMARKS_SHOWN, remarks.size());
    text.append(remarks.isEmpty() ? "" : "\n");
    remarks.subList(0, shown).forEach(remark -> text.append("note: ").append(remark).append('\n'));
    if (shown < remarks.size()) {
      text.append("and %d more, which --verbose shows\n".formatted(remarks.size() - shown));
    }
  }

  private static String paint(String cell) {
    String colour = COLOURS.get(cell);
    return colour == null ? cell : "\033[" + colour + "m" + cell + "\033[0m";
  }
}
