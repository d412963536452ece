package dev.stowaway.simulator.report;

import static dev.stowaway.simulator.report.Markup.escape;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.simulator.check.Result;
import dev.stowaway.simulator.cost.Costs;
import dev.stowaway.simulator.cost.Counts;
import dev.stowaway.simulator.cost.Sample;
import dev.stowaway.simulator.cost.Scenario;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.support.file.Resources;
import dev.stowaway.support.text.Text;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** A check as one page, which has no script and loads nothing. */
public final class HtmlReport {
  private final CheckReport report;
  private final Function<Result, Optional<String>> pages;
  private final IdentityHashMap<Result, String> anchors = new IdentityHashMap<>();
  private final StringBuilder html = new StringBuilder();

  private HtmlReport(CheckReport report, Function<Result, Optional<String>> pages) {
    this.report = report;
    this.pages = pages;
    report.results().forEach(result -> anchors.put(result, "run-" + anchors.size()));
  }

  /**
   * Writes the page.
   *
   * @param pages gives the address of a page that steps through a run that did not pass, if any
   */
  public static String of(CheckReport report, Function<Result, Optional<String>> pages) {
    HtmlReport page = new HtmlReport(report, pages);
    report.notes().forEach(note -> page.element("p", "Note: " + note));
    page.table(report.summary());
    report.caveat().ifPresent(caveat -> page.element("p", caveat));
    page.verdicts();
    report.remarks().forEach(remark -> page.element("p", "Note: " + remark));
    page.failures();
    page.costs();
    return Resources.text(HtmlReport.class, "report.html").replace("<!-- report -->", page.html);
  }

  private void verdicts() {
    html.append(
        "<h2 id=\"verdicts\">Verdicts</h2>\n<div class=\"wide\"><table class=\"verdicts\">\n");
    Table table = report.verdicts();
    header(table);
    List<List<Result>> rows = report.rows();
    for (int i = 0; i < rows.size(); i++) {
      html.append("<tr>");
      table.rows().get(i).subList(0, 2).forEach(cell -> element("td", cell));
      rows.get(i).forEach(this::verdict);
      html.append("</tr>\n");
    }
    html.append("</table></div>\n");
  }

  private void verdict(Result result) {
    String mark = CheckReport.mark(result.verdict());
    String why =
        result.violations().isEmpty()
            ? result.reason()
            : result.violations().get(0).invariant().name();
    html.append(
        "<td class=\"%s\"%s>%s</td>"
            .formatted(
                result.verdict(),
                why.isEmpty() ? "" : " title=\"" + escape(why) + "\"",
                CheckReport.isProblem(result) ? link("#" + anchors.get(result), mark) : mark));
  }

  private void failures() {
    html.append("<h2 id=\"failures\">Failures</h2>\n");
    if (report.results().stream().noneMatch(CheckReport::isProblem)) {
      element("p", "None.");
    }
    for (SchemeChoice scheme : report.schemes()) {
      for (Result result : report.problemsOf(scheme)) {
        html.append("<section id=\"%s\">".formatted(anchors.get(result)));
        element("h3", result.verdict() + ": " + result.title());
        element("pre", result.explanation());
        pages.apply(result).ifPresent(page -> html.append(link(page, "Step through this run")));
        html.append("</section>\n");
      }
    }
  }

  private void costs() {
    html.append("<h2 id=\"costs\">Costs</h2>\n");
    if (report.costs().isEmpty()) {
      element("p", "Not measured: the probe program needs a C++ compiler.");
      return;
    }
    element(
        "p",
        "Counted, not timed. Frames and words are steps of the Java runtime, and cannot be compared with the instructions of a runtime in the guest. A scheme that fails a scenario has no line in its plots.");
    for (Isa isa : report.costs().stream().map(Costs::isa).distinct().toList()) {
      List<Costs> costs = report.costs().stream().filter(each -> each.isa() == isa).toList();
      List<Costs> java = CostTables.java(costs);
      for (Scenario scenario : Scenario.values()) {
        element("h3", "%s: %s (%s)".formatted(scenario.key(), scenario.description(), isa));
        html.append("<div class=\"plots\">\n");
        plot("guest words read and written", java, scenario, sample -> sample.total(Counts::words));
        plot("frames walked", java, scenario, sample -> sample.total(Counts::framesWalked));
        plot(
            "instructions of the runtime",
            CostTables.inGuest(costs),
            scenario,
            sample -> sample.guestTotal().instructions());
        html.append("</div>\n");
      }
    }
    CostTables.all(report.costs())
        .forEach(
            (title, table) -> {
              html.append("<details>");
              element("summary", title);
              table(table);
              html.append("</details>\n");
            });
  }

  private void plot(
      String unit, List<Costs> costs, Scenario scenario, ToLongFunction<Sample> measure) {
    Plot plot = new Plot(unit, measure);
    for (Costs each : costs) {
      plot.add(Text.safe(each.scheme().label()), each.samples().getOrDefault(scenario, List.of()));
    }
    html.append(plot.isEmpty() ? "" : plot.svg());
  }

  private void table(Table table) {
    html.append("<div class=\"wide\"><table>\n");
    header(table);
    for (List<String> row : table.rows()) {
      html.append("<tr>");
      row.forEach(cell -> element("td", cell));
      html.append("</tr>\n");
    }
    html.append("</table></div>\n");
  }

  private void header(Table table) {
    html.append("<thead><tr>");
    table.header().forEach(cell -> element("th", cell));
    html.append("</tr></thead>\n");
  }

  private void element(String tag, String text) {
    html.append("<%s>%s</%s>".formatted(tag, escape(text), tag));
  }

  private static String link(String address, String text) {
    return "<a href=\"%s\">%s</a>".formatted(escape(address), escape(text));
  }
}
