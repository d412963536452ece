package dev.stowaway.cli.commands;

import dev.stowaway.abi.event.Outcome;
import dev.stowaway.cli.options.GdbOption;
import dev.stowaway.cli.options.MachineOptions;
import dev.stowaway.cli.options.SchemeOptions;
import dev.stowaway.cli.options.TraceOptions;
import dev.stowaway.cli.output.Console;
import dev.stowaway.cli.output.Outputs;
import dev.stowaway.cli.output.Status;
import dev.stowaway.simulator.cost.GuestProfile;
import dev.stowaway.simulator.cost.GuestProfiler;
import dev.stowaway.simulator.debug.GdbServer;
import dev.stowaway.simulator.monitor.Monitor;
import dev.stowaway.simulator.report.StatisticsReport;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Messages;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Repeatable;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.RunSummary;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.schedule.Schedule;
import dev.stowaway.simulator.trace.Recording;
import dev.stowaway.support.access.HostAccess;
import dev.stowaway.support.file.OutputKind;
import dev.stowaway.support.text.Text;
import dev.stowaway.support.thread.DaemonThreads;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "run",
    description = "Run a program, with its exceptions unwound in Java.",
    sortOptions = false,
    abbreviateSynopsis = true,
    exitCodeOnInvalidInput = Status.COULD_NOT_RUN,
    exitCodeOnExecutionException = Status.COULD_NOT_RUN,
    footer = {
      "",
      "Options come before PROGRAM. Standard output is the program's alone.",
      "The status is the program's own, or 128 + signal, or 123 (--monitor found a",
      "broken invariant), or 124 (a limit was reached or a deadlock found), or 125",
      "(could not run).",
      "",
      "  stowaway run --stats ./a.out",
      "  stowaway run --isa x86-64 --scheme tls main.cpp"
    })
final class RunCommand implements Callable<Integer> {
  @ParentCommand StowawayCommand parent;

  @Mixin SchemeOptions scheme = new SchemeOptions();

  @Option(names = "--monitor", description = "Check the runtime's invariants as the program runs.")
  boolean monitored;

  @Option(
      names = "--shadow-stack",
      description = "Model a shadow stack, as of CET or GCS. It implies --monitor.")
  boolean shadowStack;

  @Option(names = "--stats", description = "Print the runtime's counts on standard error.")
  boolean stats;

  @Option(names = "--stats-json", paramLabel = "FILE", description = "Write them as JSON.")
  Optional<Path> statsJson = Optional.empty();

  @Option(
      names = "--schedule",
      paramLabel = "TOKEN",
      description = "Repeat a schedule that explore printed. It implies --monitor.")
  Optional<String> token = Optional.empty();

  @Mixin GdbOption gdb = new GdbOption();

  @Mixin TraceOptions trace = new TraceOptions();

  @Mixin MachineOptions machine = new MachineOptions();

  @Parameters(index = "0", paramLabel = "PROGRAM", description = MachineOptions.PROGRAM)
  String given = "";

  @Parameters(index = "1..*", paramLabel = "ARGS", description = "The program's arguments.")
  List<String> arguments = new ArrayList<>();

  @Override
  public Integer call() {
    Console console = parent.console;
    gdb.prepare(
        console,
        trace.file.isPresent() || stats || statsJson.isPresent() || machine.timeout.isPresent(),
        "--trace, --stats, --stats-json and --timeout");
    SchemeChoice choice = scheme.choice();
    Outputs outputs = new Outputs();
    trace.file.ifPresent(file -> outputs.add(file, OutputKind.TRACE));
    statsJson.ifPresent(file -> outputs.add(file, OutputKind.STATISTICS));
    outputs.protect(choice);
    Optional<Schedule> schedule = token.map(Schedule::parse);
    Program program = machine.locate(given, choice);
    // Another core indexes the program while this one starts the machine. The task keeps a failure
    // to itself, and the run meets it again.
    Runnable index = new FutureTask<>(program.image()::decodeIndexes, program);
    new DaemonThreads("stowaway-index").newThread(index).start();
    outputs.forEach(program::protectFrom);
    RunSpec spec = machine.spec(program).withScheme(choice).withArguments(arguments);
    spec = schedule.map(spec::withSchedule).orElse(spec);
    if (gdb.isGiven()) {
      return debug(spec, program, monitored || schedule.isPresent());
    }
    spec = spec.withAccess(spec.access().changingHost());

    List<Instrument> instruments = new ArrayList<>();
    Monitor monitor =
        Monitor.windingDown(violation -> console.say(violation.describe()))
            .withShadowStack(shadowStack);
    if (monitored || shadowStack || schedule.isPresent()) {
      instruments.add(monitor);
    }
    Optional<GuestProfiler> profiler =
        Optional.of(new GuestProfiler())
            .filter(unused -> choice.runsInGuest() && (stats || statsJson.isPresent()));
    profiler.ifPresent(instruments::add);
    RunSummary result;
    String remark;
    try (Recording recording = trace.recording(program, machine.build).orElse(null)) {
      Optional.ofNullable(recording).ifPresent(instruments::add);
      result = Run.execute(spec, program.image(), console.forGuest(), instruments);
      remark =
          recording != null && recording.keepsOldFile()
              ? " (%s is left as it was; remove it to record this run)"
                  .formatted(Text.safe(trace.file.orElseThrow().toString()))
              : "";
    }

    monitor.undecided().filter(unused -> shadowStack).ifPresent(console::say);
    Messages.ending(result.outcome()).map(ending -> ending + remark).ifPresent(console::say);
    StatisticsReport report =
        new StatisticsReport(
            choice, result.statistics(), profiler.map(each -> GuestProfile.of(each, program)));
    if (stats) {
      console.say(report.text());
    }
    boolean ran = !(result.outcome() instanceof Outcome.Unsupported);
    statsJson.filter(file -> ran || !Files.isRegularFile(file)).ifPresent(report::writeJson);
    return monitor.violations().isEmpty() ? result.status() : Status.BROKEN_INVARIANT;
  }

  private int debug(RunSpec spec, Program program, boolean withMonitor) {
    Console console = parent.console;
    Optional<Repeatable> onHost =
        Optional.of(repeatable(spec.withAccess(spec.access().changingHost()), program))
            .filter(unused -> spec.access().grants().stream().anyMatch(HostAccess.Grant::writable));
    GdbServer.Result result =
        gdb.serve(
            new GdbServer(repeatable(spec, program), onHost, withMonitor, console::say), console);
    result.outcome().flatMap(Messages::ending).ifPresent(console::say);
    return result.violated() ? Status.BROKEN_INVARIANT : result.status();
  }

  private static Repeatable repeatable(RunSpec spec, Program program) {
    return (streams, instruments) ->
        Run.execute(spec, program.image(), streams, instruments).outcome();
  }
}
