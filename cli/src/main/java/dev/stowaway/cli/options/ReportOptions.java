package dev.stowaway.cli.options;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.cli.output.Console;
import dev.stowaway.cli.output.Outputs;
import dev.stowaway.simulator.check.Check;
import dev.stowaway.simulator.check.Conditions;
import dev.stowaway.simulator.check.FailurePages;
import dev.stowaway.simulator.check.Selection;
import dev.stowaway.simulator.report.CheckReport;
import dev.stowaway.simulator.report.HtmlReport;
import dev.stowaway.simulator.report.JsonReport;
import dev.stowaway.simulator.report.JunitReport;
import dev.stowaway.simulator.report.MarkdownReport;
import dev.stowaway.support.file.OutputFile;
import dev.stowaway.support.file.OutputKind;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The files that a check's results are written to. */
public final class ReportOptions {
  @Option(names = "--json", paramLabel = "FILE", description = "Write the results as JSON.")
  Optional<Path> json = Optional.empty();

  @Option(names = "--markdown", paramLabel = "FILE", description = "Write them as Markdown.")
  Optional<Path> markdown = Optional.empty();

  @Option(names = "--junit", paramLabel = "FILE", description = "Write them as JUnit XML.")
  Optional<Path> junit = Optional.empty();

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Write them as a page, with plots of the costs.")
  Optional<Path> html = Optional.empty();

  @Option(
      names = "--pages",
      paramLabel = "N",
      description =
          "With --html: the failures of each scheme that get a page to step through. Default: ${DEFAULT-VALUE}.")
  long pages = 20;

  /** Refuses, before the check, a file that must not or cannot be written after it. */
  public void requireFit(Selection selection, Check check) {
    Outputs outputs = new Outputs();
    json.ifPresent(file -> outputs.add(file, OutputKind.JSON_REPORT));
    markdown.ifPresent(file -> outputs.add(file, OutputKind.MARKDOWN_REPORT));
    junit.ifPresent(file -> outputs.add(file, OutputKind.JUNIT_REPORT));
    html.ifPresent(file -> outputs.add(file, OutputKind.HTML_REPORT));
    check.schemes().forEach(outputs::protect);
    selection.subjects().forEach(subject -> outputs.forEach(subject::protectFrom));
  }

  public boolean plotsCosts() {
    return html.isPresent();
  }

  public void write(CheckReport report, Conditions conditions, Console console) {
    json.ifPresent(file -> save(file, OutputKind.JSON_REPORT, JsonReport.of(report)));
    markdown.ifPresent(file -> save(file, OutputKind.MARKDOWN_REPORT, MarkdownReport.of(report)));
    junit.ifPresent(file -> save(file, OutputKind.JUNIT_REPORT, JunitReport.of(report)));
    html.ifPresent(file -> writeHtml(file, report, conditions, console));
  }

  private void writeHtml(Path file, CheckReport report, Conditions conditions, Console console) {
    // A stream such as /dev/stdout has no place beside it for a folder of pages.
    long limit = new OutputFile(file, OutputKind.HTML_REPORT).isStream() ? 0 : pages;
    FailurePages failures =
        new FailurePages(file, report.results(), conditions, limit, console::say);
    List<String> notes = Stream.concat(report.notes().stream(), failures.note().stream()).toList();
    save(
        file,
        OutputKind.HTML_REPORT,
        HtmlReport.of(
            new CheckReport(report.schemes(), report.results(), notes, report.costs()),
            failures::link));
  }

  private static void save(Path file, OutputKind kind, String text) {
    new OutputFile(file, kind).write(out -> out.write(text.getBytes(UTF_8)));
  }
}
