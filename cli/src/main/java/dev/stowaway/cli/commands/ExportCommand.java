package dev.stowaway.cli.commands;

import dev.stowaway.cli.options.LimitOptions;
import dev.stowaway.cli.output.Outputs;
import dev.stowaway.cli.output.Status;
import dev.stowaway.support.file.OutputFile;
import dev.stowaway.support.file.OutputKind;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.export.PerfettoExport;
import dev.stowaway.traces.format.TraceReader;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "export",
    description = "Convert a trace to Chrome's trace events, for Perfetto.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {"", "  stowaway export t.jsonl -o t.json"})
final class ExportCommand implements Callable<Integer> {
  @ParentCommand StowawayCommand parent;

  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "FILE",
      description = "The JSON file to write.")
  Path output = Path.of("");

  @Mixin LimitOptions.OfTrace limits = new LimitOptions.OfTrace();

  @Parameters(paramLabel = "TRACE", description = "A file written by run --trace.")
  Path file = Path.of("");

  @Override
  public Integer call() {
    new Outputs().add(output, OutputKind.PERFETTO).protect(file);
    try (TraceReader trace = TraceReader.open(file, limits.get())) {
      new OutputFile(output, OutputKind.PERFETTO).write(out -> PerfettoExport.write(trace, out));
      trace.warnings().forEach(warning -> parent.console.say("warning: " + Text.safe(warning)));
    }
    return Status.OK;
  }
}
