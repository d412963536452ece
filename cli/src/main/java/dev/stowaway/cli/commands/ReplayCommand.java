package dev.stowaway.cli.commands;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.cli.options.AccessOptions;
import dev.stowaway.cli.options.GdbOption;
import dev.stowaway.cli.options.LimitOptions;
import dev.stowaway.cli.options.SchemeOptions;
import dev.stowaway.cli.output.Console;
import dev.stowaway.cli.output.Status;
import dev.stowaway.simulator.debug.GdbServer;
import dev.stowaway.simulator.proposal.Proposals;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.trace.Replay;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.traces.narrate.EventListing;
import dev.stowaway.traces.narrate.Filter;
import dev.stowaway.traces.narrate.StateReport;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "replay",
    description = "Print a trace, verify it, debug it, or run it again under another scheme.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "",
      "The status is 0, or 1 (the runs differ), 2 (bad input) or 3 (they agree as far",
      "as a trace that was cut short goes).",
      "",
      "  stowaway replay --kind stash,restore t.jsonl",
      "  stowaway replay --at 12 t.jsonl",
      "  stowaway replay --verify t.jsonl",
      "  stowaway replay --scheme stock t.jsonl"
    })
final class ReplayCommand implements Callable<Integer> {
  @ParentCommand StowawayCommand parent;

  @Option(names = "--from", paramLabel = "N", description = "Print events from this number on.")
  long from = Filter.ALL.from();

  @Option(names = "--to", paramLabel = "N", description = "Print events up to this number.")
  long to = Filter.ALL.to();

  @Option(names = "--thread", paramLabel = "N", split = ",", description = "Only these threads.")
  Set<Integer> threads = new HashSet<>();

  @Option(
      names = "--exception",
      paramLabel = "N",
      split = ",",
      description = "Only these exceptions, which count from 1.")
  Set<Long> exceptions = new HashSet<>();

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      split = ",",
      description = "Only these kinds of event, such as throw or stash.")
  Set<String> kinds = new HashSet<>();

  @Option(
      names = "--at",
      paramLabel = "N",
      description = "Show the stacks, slots and live records after event N.")
  Optional<Long> at = Optional.empty();

  @Option(names = "--verify", description = "Run the program again and compare every event.")
  boolean verify;

  @Option(
      names = "--scheme",
      paramLabel = "SCHEME",
      completionCandidates = SchemeOptions.Builtin.class,
      description =
          "Run it under another scheme (${COMPLETION-CANDIDATES}, or a .toml or .java file), and show where the behaviour parts. With --verify or --gdb: the .java file that it was recorded under.")
  Optional<String> scheme = Optional.empty();

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting of that scheme.")
  Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = "--program",
      paramLabel = "PROGRAM",
      description = "The recorded program, if it has moved.")
  Optional<String> program = Optional.empty();

  @Mixin GdbOption gdb = new GdbOption();

  @Mixin AccessOptions access = new AccessOptions();

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "Stop the program after this long.")
  Optional<Duration> timeout = Optional.empty();

  @Mixin LimitOptions.OfRun runLimits = new LimitOptions.OfRun();

  @Mixin LimitOptions.OfTrace traceLimits = new LimitOptions.OfTrace();

  @Parameters(paramLabel = "TRACE", description = "A file written by run --trace.")
  Path file = Path.of("");

  @Override
  public Integer call() {
    Filter filter = new Filter(from, to, threads, exceptions, kinds);
    checkUsage(filter);
    Console console = parent.console;
    Limits limits = traceLimits.addTo(runLimits.get());
    Replay replay =
        new Replay(file, program, access.get(), timeout.map(limits::withTimeout).orElse(limits));
    Optional<SchemeChoice> choice = scheme.map(name -> Proposals.choose(name, settings));
    if (gdb.isGiven()) {
      replay.repeat(
          choice,
          run -> gdb.serve(new GdbServer(run, Optional.empty(), false, console::say), console));
      return Status.OK;
    }
    if (verify) {
      return console.report(replay.verify(choice));
    }
    if (choice.isPresent()) {
      return console.report(replay.under(choice.get()));
    }
    try (TraceReader trace = TraceReader.open(file, limits)) {
      if (at.isPresent()) {
        console.stream(out -> StateReport.print(trace, at.get(), out));
      } else {
        console.stream(out -> EventListing.print(trace, filter, out));
      }
    }
    return Status.OK;
  }

  private void checkUsage(Filter filter) {
    gdb.prepare(
        parent.console,
        verify || at.isPresent() || timeout.isPresent() || !filter.equals(Filter.ALL),
        "--verify, --at, --timeout and the filters");
    boolean runsAgain = verify || scheme.isPresent();
    if (Stream.of(runsAgain, at.isPresent(), !filter.equals(Filter.ALL))
            .filter(chosen -> chosen)
            .count()
        > 1) {
      throw new StowawayException(
          "running again (--verify, --scheme), --at and the filters each do another job; choose one");
    }
    if (scheme.isEmpty() && !settings.isEmpty()) {
      throw new StowawayException("--set is for another scheme; add --scheme SCHEME");
    }
  }
}
