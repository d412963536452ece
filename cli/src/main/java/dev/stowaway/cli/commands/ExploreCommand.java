package dev.stowaway.cli.commands;

import dev.stowaway.cli.options.Converters;
import dev.stowaway.cli.options.MachineOptions;
import dev.stowaway.cli.options.SchemeOptions;
import dev.stowaway.cli.output.Outputs;
import dev.stowaway.cli.output.Status;
import dev.stowaway.simulator.check.Subject;
import dev.stowaway.simulator.check.Workers;
import dev.stowaway.simulator.explain.Explainer;
import dev.stowaway.simulator.explore.Exploration;
import dev.stowaway.simulator.explore.ExplorationReport;
import dev.stowaway.simulator.explore.search.Bounds;
import dev.stowaway.simulator.explore.search.Conclusion;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.simulator.schedule.Injection;
import dev.stowaway.support.file.OutputKind;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.page.Page;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "explore",
    description = "Search a program's thread schedules for one that fails.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "",
      "A failure is a broken invariant, a crash, a deadlock, or output other than that",
      "of NAME.expected beside the program. The status is 0 if all schedules within",
      "the bound held, 1 for a failure, and 3 if the budget ran out first or the scheme",
      "handled no exception.",
      MachineOptions.DASHES,
      "",
      "  stowaway explore --scheme pthread-key corpus:threads_throw_and_rethrow",
      "  stowaway explore --signals ./a.out"
    })
final class ExploreCommand implements Callable<Integer> {
  @ParentCommand StowawayCommand parent;
  @Mixin SchemeOptions scheme = new SchemeOptions();

  @Option(
      names = "--signals",
      description = "At each step, also try a signal handler that queries, and one that throws.")
  boolean signals;

  @Option(
      names = "--interrupts",
      description = "With stowaway.h: at each poll point, also try throwing stowaway::Interrupt.")
  boolean interrupts;

  @Option(
      names = "--bound",
      paramLabel = "K",
      description = "The most preemptions in a schedule. Default: ${DEFAULT-VALUE}.")
  int bound = Bounds.DEFAULT.preemptions();

  @Option(
      names = "--mixed-bound",
      paramLabel = "K",
      description = "The most in a schedule with a signal or interrupt. Default: ${DEFAULT-VALUE}.")
  int mixedBound = Bounds.DEFAULT.mixedPreemptions();

  @Option(
      names = "--any-order",
      description = "With more than three threads too, try every order at no cost to the bound.")
  boolean anyOrder;

  @Option(names = "--every-step", description = "Try even the preemptions that change nothing.")
  boolean everyStep;

  @Option(names = "--random", description = "Only try random priorities, which --seed decides.")
  boolean random;

  @Option(
      names = "--max-time",
      paramLabel = "SECONDS",
      description = "Give up the search after this long. Default: 55.")
  Duration budget = Bounds.DEFAULT.time();

  @Option(
      names = "--max-schedules",
      paramLabel = "N",
      converter = Converters.Positive.class,
      description = "Give it up after this many runs.")
  long maxSchedules = Bounds.DEFAULT.runs();

  @Option(
      names = "--jobs",
      paramLabel = "N",
      converter = Converters.Positive.class,
      description = "Runs at a time, which changes no result. Default: one for each core.")
  long jobs = Workers.cores();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Write a failing schedule as a step-through page.")
  Optional<Path> page = Optional.empty();

  @Mixin MachineOptions machine = new MachineOptions();

  @Parameters(index = "0", paramLabel = "PROGRAM", description = MachineOptions.PROGRAM)
  String given = "";

  @Parameters(index = "1..*", paramLabel = "ARGS", description = "The program's arguments.")
  List<String> arguments = new ArrayList<>();

  @Override
  public Integer call() {
    Bounds bounds = bounds();
    SchemeChoice choice = scheme.choice();
    Outputs outputs = new Outputs();
    page.ifPresent(file -> outputs.add(file, OutputKind.PAGE));
    outputs.protect(choice);
    Program program = machine.locate(given, choice);
    outputs.forEach(program::protectFrom);
    RunSpec spec = machine.spec(program).withScheme(choice).withArguments(arguments);
    Subject subject = Subject.of(program, machine.build);

    ExplorationReport report =
        new Exploration(
                subject,
                program.image(),
                spec,
                injections(),
                bounds,
                (int) Math.min(jobs, Workers.cores()))
            .run();

    report.lines().forEach(parent.console.out()::println);
    if (report.conclusion() instanceof Conclusion.Failed failed) {
      page.ifPresent(file -> writePage(file, report, choice, failed));
      return Status.FOUND;
    }
    page.ifPresent(this::sayNoPage);
    return report.conclusion() instanceof Conclusion.Held ? Status.OK : Status.INCONCLUSIVE;
  }

  private void writePage(
      Path file, ExplorationReport report, SchemeChoice choice, Conclusion.Failed failed) {
    Program program = machine.locateWithLines(given, choice);
    RunSpec spec = machine.spec(program).withScheme(choice).withArguments(arguments);
    Explainer.of(program)
        .withStreams(Streams.withInput(report.exploration().subject().stdin()))
        .failure(spec.withSchedule(failed.schedule()), failed.failure())
        .withSchedule(
            new Page.FailingSchedule(
                failed.schedule().token(),
                report.command(failed.schedule()),
                failed.timeline().columns(),
                failed.timeline().rows().stream()
                    .map(row -> new Page.Row(row.thread().describe(), row.text()))
                    .toList()))
        .write(file);
    parent.console.out().println("page: " + Text.safe(file.toString()));
  }

  private void sayNoPage(Path file) {
    String old = Files.exists(file) ? "; " + file + " is an older page, and was left as it is" : "";
    parent.console.out().println(Text.safe("page: none, since no schedule failed" + old));
  }

  private Set<Injection> injections() {
    Set<Injection> injections = EnumSet.noneOf(Injection.class);
    if (signals) {
      injections.add(Injection.SIGNALS);
    }
    if (interrupts) {
      injections.add(Injection.INTERRUPTS);
    }
    return injections;
  }

  private Bounds bounds() {
    Bounds.Method method = everyStep ? Bounds.Method.EVERY_STEP : Bounds.Method.REDUCED;
    return new Bounds(
        bound, mixedBound, anyOrder, random ? Bounds.Method.RANDOM : method, budget, maxSchedules);
  }
}
