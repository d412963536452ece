package dev.stowaway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.Build;
import dev.stowaway.simulator.check.Check;
import dev.stowaway.simulator.check.Conditions;
import dev.stowaway.simulator.check.FailurePages;
import dev.stowaway.simulator.check.Result;
import dev.stowaway.simulator.check.Selection;
import dev.stowaway.simulator.check.Shard;
import dev.stowaway.simulator.check.Subject;
import dev.stowaway.simulator.check.Verdict;
import dev.stowaway.simulator.check.Workers;
import dev.stowaway.simulator.cost.Costs;
import dev.stowaway.simulator.proposal.Proposals;
import dev.stowaway.simulator.report.HtmlReport;
import dev.stowaway.simulator.report.JsonReport;
import dev.stowaway.simulator.report.JunitReport;
import dev.stowaway.simulator.report.MarkdownReport;
import dev.stowaway.simulator.report.Report;
import dev.stowaway.simulator.report.TerminalReport;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.traces.OutputFile;
import dev.stowaway.traces.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "check",
    description = "Run schemes against programs, and print a table of verdicts.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "",
      "A run passes if it keeps the invariants and gives the output in NAME.expected",
      "(whose last line is exit=N), or else the output of the program's own runtime.",
      "The status is 0 (all passed), 1 (a failure), 2 (bad input) or 3 (no failure, but",
      "a run was inconclusive).",
      "",
      "  stowaway check --scheme ra-slot --scheme tls my-tests/",
      "  stowaway check --scheme Mine.java --html report.html"
    })
final class CheckCommand implements Callable<Integer> {
  @ParentCommand StowawayCommand parent;

  @Option(
      names = "--scheme",
      paramLabel = "SCHEME",
      completionCandidates = SchemeOptions.Builtin.class,
      description = "A built-in scheme, or a .toml or .java file. Repeatable. Default: all.")
  List<String> schemes = new ArrayList<>();

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "Switch a setting in each scheme that has it.")
  Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = "--isa",
      paramLabel = "ISA",
      split = ",",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  List<Isa> isas = new ArrayList<>();

  @Option(
      names = "--build",
      paramLabel = "BUILD",
      description = "How to compile, as in x86-64,clang,O0,dynamic. Repeatable.")
  List<Build> builds = new ArrayList<>();

  @Option(names = "--costs", description = "Also count what each scheme costs.")
  boolean costs;

  @Option(names = "--verbose", description = "Explain every failure, not only the first few.")
  boolean verbose;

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

  @Option(names = "--shard", paramLabel = "I/N", description = "Check only part I of N, from 1.")
  Optional<String> shard = Optional.empty();

  @Option(
      names = "--jobs",
      paramLabel = "N",
      converter = Converters.Positive.class,
      description = "Runs at a time. Default: one for each core.")
  long jobs = Workers.cores();

  @Option(
      names = "--max-instructions",
      paramLabel = "N",
      converter = Converters.Positive.class,
      description = "The budget of guest instructions for each run. Default: ${DEFAULT-VALUE}.")
  long budget = Conditions.DEFAULT.budget();

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "The host's time for each run. Default: 120.")
  Duration timeout = Conditions.DEFAULT.timeout();

  @Option(names = "--seed", paramLabel = "N", description = "As for run.")
  long seed;

  @Option(names = "--sysroot", paramLabel = "DIR", description = "As for run.")
  Optional<Path> sysroot = Optional.empty();

  @Option(names = "--library-path", paramLabel = "DIR", split = ":", description = "As for run.")
  List<Path> libraryPath = new ArrayList<>();

  @Mixin LimitOptions.OfRun limits = new LimitOptions.OfRun();

  @Parameters(
      paramLabel = "PATH",
      description =
          "A .cpp file, an ELF file, a folder of them, lesson:NAME or corpus:NAME. Default: the corpus.")
  List<String> paths = new ArrayList<>();

  @Override
  public Integer call() {
    Console console = parent.console;
    Shard part = shard.map(Shard::parse).orElse(Shard.WHOLE);
    Conditions conditions =
        new Conditions(budget, timeout, seed, sysroot, libraryPath, limits.get());
    Check check =
        new Check(
            Proposals.chooseAll(schemes, settings),
            conditions,
            (int) Math.min(jobs, Integer.MAX_VALUE));
    Selection selection = Selection.of(paths, isas, builds, limits.get());
    List<Subject> subjects = part.of(selection.subjects());
    List<Path> reports = Stream.of(json, markdown, junit, html).flatMap(Optional::stream).toList();
    reports.forEach(file -> requireFitForReport(file, selection, check));
    OutputFile.requireDistinct(reports);
    List<String> notes = new ArrayList<>(selection.notes().stream().map(Text::safe).toList());
    if (subjects.isEmpty()) {
      notes.add("this shard is empty, since there are fewer rows than shards");
    }
    notes.forEach(console::say);

    List<Result> results;
    try (ProgressBar bar =
        new ProgressBar(console, (long) subjects.size() * check.schemes().size())) {
      results = check.run(subjects, bar::advance);
    }
    List<Costs> measured = costs || html.isPresent() ? check.costs(subjects) : List.of();
    if (costs && measured.isEmpty()) {
      console.say("no costs were counted, since their probe program needs a C++ compiler");
    }

    Report report = new Report(check.schemes(), results, notes, measured);
    Report shown = costs ? report : new Report(check.schemes(), results, notes, List.of());
    console.out().print(TerminalReport.of(shown, verbose, console.colour()));
    console.out().flush();
    json.ifPresent(file -> write(file, JsonReport.of(report)));
    markdown.ifPresent(file -> write(file, MarkdownReport.of(report)));
    junit.ifPresent(file -> write(file, JunitReport.of(report)));
    html.ifPresent(file -> writeHtml(file, report, conditions));
    if (report.has(Verdict.FAIL)) {
      return Status.FOUND;
    }
    return report.has(Verdict.INCONCLUSIVE) ? Status.INCONCLUSIVE : Status.OK;
  }

  /** In {@code check --html *.cpp}, the first source would be taken for the report. */
  private static void requireFitForReport(Path file, Selection selection, Check check) {
    if (Program.isSource(file.toString())) {
      throw new StowawayException(
          file + " is the name of a program; give the report a file name of its own");
    }
    Stream.concat(
            selection.subjects().stream().map(each -> Path.of(each.given())),
            check.schemes().stream().flatMap(each -> each.file().stream()))
        .filter(Files::exists)
        .forEach(input -> OutputFile.requireOtherThan(file, input));
    OutputFile.requireNoBinary(file);
    OutputFile.requireWritable(file);
  }

  private void writeHtml(Path file, Report report, Conditions conditions) {
    FailurePages failures =
        new FailurePages(file, report.results(), conditions, pages, parent.console::say);
    List<String> notes = Stream.concat(report.notes().stream(), failures.note().stream()).toList();
    write(
        file,
        HtmlReport.of(
            new Report(report.schemes(), report.results(), notes, report.costs()), failures::link));
  }

  private static void write(Path file, String text) {
    OutputFile.replace(file, out -> out.write(text.getBytes(UTF_8)));
  }
}
