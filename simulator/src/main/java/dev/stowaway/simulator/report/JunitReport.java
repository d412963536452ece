package dev.stowaway.simulator.report;

import static dev.stowaway.simulator.report.Markup.escape;

import dev.stowaway.simulator.check.Result;
import dev.stowaway.simulator.check.Verdict;
import dev.stowaway.simulator.monitor.Violation;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.support.text.Text;
import java.util.List;

/**
 * A check as JUnit XML, with a suite for each scheme. An inconclusive run is an error, since a CI
 * server would take a skipped one for a success.
 */
public final class JunitReport {
  private JunitReport() {}

  public static String of(CheckReport report) {
    StringBuilder xml = new StringBuilder("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    // Jenkins' junit-10.xsd allows the count of skipped tests on a suite, but not here.
    xml.append("<testsuites name=\"stowaway check\" %s>\n".formatted(totals(report.results())));
    for (SchemeChoice scheme : report.schemes()) {
      String name = escape(Text.safe(scheme.label()));
      List<Result> results = report.of(scheme);
      xml.append(
          "  <testsuite name=\"%s\" %s skipped=\"%d\">\n"
              .formatted(name, totals(results), count(results, Verdict.NOT_APPLICABLE)));
      for (Result result : results) {
        String program = result.subject().name() + " " + result.subject().buildLabel();
        xml.append(
            "    <testcase classname=\"%s\" name=\"%s\">%s</testcase>\n"
                .formatted(name, escape(Text.safe(program)), body(result)));
      }
      xml.append("  </testsuite>\n");
    }
    return xml + "</testsuites>\n";
  }

  private static String body(Result result) {
    String reason = escape(result.reason());
    return switch (result.verdict()) {
      case PASS ->
          result.remarks().isEmpty()
              ? ""
              : "<system-out>%s</system-out>"
                  .formatted(escape(String.join("\n", result.remarks())));
      case NOT_APPLICABLE -> "<skipped message=\"%s\"/>".formatted(reason);
      case INCONCLUSIVE ->
          "<error type=\"inconclusive\" message=\"%s\">%s</error>"
              .formatted(reason, escape(result.explanation()));
      case FAIL -> {
        Violation first = result.violations().get(0);
        yield "<failure type=\"%s\" message=\"%s\">%s</failure>"
            .formatted(
                escape(first.invariant().name()),
                escape(first.detail()),
                escape(result.explanation()));
      }
    };
  }

  private static String totals(List<Result> results) {
    return "tests=\"%d\" failures=\"%d\" errors=\"%d\""
        .formatted(
            results.size(), count(results, Verdict.FAIL), count(results, Verdict.INCONCLUSIVE));
  }

  private static long count(List<Result> results, Verdict verdict) {
    return results.stream().filter(result -> result.verdict() == verdict).count();
  }
}
