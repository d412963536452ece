package dev.stowaway.cli.commands;

import dev.stowaway.cli.options.LimitOptions;
import dev.stowaway.traces.diff.Diff;
import dev.stowaway.traces.format.TraceReader;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "diff",
    description = "Compare two traces by meaning, across schemes, ISAs and builds.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "",
      "The status is 0, or 1 (the runs differ), 2 (bad input) or 3 (they agree as far",
      "as a trace that was cut short goes)."
    })
final class DiffCommand implements Callable<Integer> {
  @ParentCommand StowawayCommand parent;

  @Mixin LimitOptions.OfTrace limits = new LimitOptions.OfTrace();

  @Parameters(index = "0", paramLabel = "A", description = "A file written by run --trace.")
  Path first = Path.of("");

  @Parameters(index = "1", paramLabel = "B", description = "Another.")
  Path second = Path.of("");

  @Override
  public Integer call() {
    try (TraceReader a = TraceReader.open(first, limits.get());
        TraceReader b = TraceReader.open(second, limits.get())) {
      return parent.console.report(Diff.of(a, b).result());
    }
  }
}
