package dev.stowaway.cli.commands;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.cli.options.AccessOptions;
import dev.stowaway.cli.options.Converters;
import dev.stowaway.cli.options.LimitOptions;
import dev.stowaway.cli.options.MachineOptions;
import dev.stowaway.cli.options.ReportOptions;
import dev.stowaway.cli.options.SchemeOptions;
import dev.stowaway.cli.output.Console;
import dev.stowaway.cli.output.ProgressBar;
import dev.stowaway.cli.output.Status;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.simulator.check.Check;
import dev.stowaway.simulator.check.Conditions;
import dev.stowaway.simulator.check.Result;
import dev.stowaway.simulator.check.Selection;
import dev.stowaway.simulator.check.Shard;
import dev.stowaway.simulator.check.Subject;
import dev.stowaway.simulator.check.Verdict;
import dev.stowaway.simulator.check.Workers;
import dev.stowaway.simulator.cost.Costs;
import dev.stowaway.simulator.proposal.Proposals;
import dev.stowaway.simulator.report.CheckReport;
import dev.stowaway.simulator.report.TerminalReport;
import dev.stowaway.support.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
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
      "A run passes if the scheme handles an exception, keeps the invariants and gives",
      "the output in NAME.expected (whose last line is exit=N), or else the output of",
      "the program's own runtime, if that keeps the invariants too.",
      "The status is 0 (all passed), 1 (a failure), 2 (bad input, or a program that does",
      "not compile) or 3 (no failure, but a run was inconclusive).",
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
      description =
          "A built-in scheme, or a .toml, .java, .cpp or .a file. Repeatable. Default: all.")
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

  @Option(
      names = "--arg",
      paramLabel = "WORD",
      description = "An argument for each program, as in --arg=-v. Repeatable.")
  List<String> arguments = new ArrayList<>();

  @Option(names = "--shadow-stack", description = "Also model a shadow stack, as of CET or GCS.")
  boolean shadowStack;

  @Option(names = "--costs", description = "Also count what each scheme costs.")
  boolean costs;

  @Option(names = "--verbose", description = "Explain every failure, not only the first few.")
  boolean verbose;

  @Mixin ReportOptions reports = new ReportOptions();

  @Option(names = "--shard", paramLabel = "I/N", description = "Check only part I of N, from 1.")
  Optional<String> shard = Optional.empty();

  @Option(
      names = "--jobs",
      paramLabel = "N",
      converter = Converters.Positive.class,
      description = "Programs at a time. Default: one for each core.")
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

  @Option(names = "--seed", paramLabel = "N", description = MachineOptions.SEED)
  long seed;

  @Mixin AccessOptions access = new AccessOptions();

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
        new Conditions(budget, timeout, seed, access.get(), limits.get(), arguments, shadowStack);
    Check check =
        new Check(
            Proposals.chooseAll(schemes, settings),
            conditions,
            (int) Math.min(jobs, Integer.MAX_VALUE));
    Selection selection = Selection.of(paths, isas, builds, limits.get());
    List<Subject> subjects = part.of(selection.subjects());
    reports.requireFit(selection, check);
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
    List<Costs> measured = costs || reports.plotsCosts() ? check.costs(subjects) : List.of();
    if (costs && measured.isEmpty()) {
      console.say("no costs were counted, since their probe program needs a C++ compiler");
    }

    CheckReport report = new CheckReport(check.schemes(), results, notes, measured);
    CheckReport shown =
        costs ? report : new CheckReport(check.schemes(), results, notes, List.of());
    console.out().print(TerminalReport.of(shown, verbose, console.colour()));
    console.out().flush();
    reports.write(report, conditions, console);
    if (results.stream().anyMatch(Result::isUncompiled)) {
      console.say("a program does not compile; the report has the compiler's message");
      return Status.BAD_INPUT;
    }
    if (report.has(Verdict.FAIL)) {
      return Status.FOUND;
    }
    return report.has(Verdict.INCONCLUSIVE) ? Status.INCONCLUSIVE : Status.OK;
  }
}
