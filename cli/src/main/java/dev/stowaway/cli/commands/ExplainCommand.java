package dev.stowaway.cli.commands;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.cli.options.LimitOptions;
import dev.stowaway.cli.options.MachineOptions;
import dev.stowaway.cli.options.SchemeOptions;
import dev.stowaway.cli.options.SourceOptions;
import dev.stowaway.cli.output.Outputs;
import dev.stowaway.cli.output.Status;
import dev.stowaway.simulator.explain.Explainer;
import dev.stowaway.simulator.proposal.Proposals;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.support.file.OutputKind;
import dev.stowaway.traces.page.EventRange;
import dev.stowaway.traces.page.Page;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "explain",
    description = "Write a page that steps through a run, or through two side by side.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "",
      MachineOptions.DASHES,
      "",
      "  stowaway explain main.cpp -o page.html",
      "  stowaway explain lesson:threads --scheme ra-slot --scheme global -o page.html",
      "  stowaway explain t.jsonl --from 5000 --to 6000 -o page.html"
    })
final class ExplainCommand implements Callable<Integer> {
  private static final Set<String> OPTIONS_FOR_TRACES =
      Set.of("--output", "--from", "--to", Limit.TRACE_LINE.option());

  @ParentCommand StowawayCommand parent;

  @Spec CommandSpec command;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      required = true,
      description = "The HTML file to write.")
  Path output = Path.of("");

  @Option(
      names = "--scheme",
      paramLabel = "SCHEME",
      completionCandidates = SchemeOptions.Builtin.class,
      description =
          "${COMPLETION-CANDIDATES}, or a .toml, .java, .cpp or .a file. Default: ra-slot. Give two to see them side by side.")
  List<String> schemes = new ArrayList<>();

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting of the last scheme.")
  Map<String, String> settings = new LinkedHashMap<>();

  @Option(names = "--from", paramLabel = "N", description = "Show events from this number on.")
  long from = EventRange.ALL.from();

  @Option(names = "--to", paramLabel = "N", description = "Show events up to this number.")
  long to = EventRange.ALL.to();

  @Mixin SourceOptions sources = new SourceOptions();

  @Mixin MachineOptions machine = new MachineOptions();

  @Mixin LimitOptions.OfTrace traceLimits = new LimitOptions.OfTrace();

  @Parameters(
      index = "0",
      paramLabel = "PROGRAM|TRACE",
      description = MachineOptions.PROGRAM + " Or a file written by run --trace.")
  String given = "";

  @Parameters(
      index = "1..*",
      paramLabel = "ARGS",
      description = "The program's arguments, or a second trace to show beside the first.")
  List<String> arguments = new ArrayList<>();

  @Override
  public Integer call() {
    EventRange range = new EventRange(from, to);
    Outputs outputs = new Outputs().add(output, OutputKind.PAGE);
    boolean program = Program.isSource(given) || ElfImage.isElf(Path.of(given));
    Page page = program ? ofProgram(range, outputs) : ofTraces(range, outputs);
    page.write(output);
    page.notices().forEach(parent.console::say);
    parent.console.say("wrote " + output);
    return Status.OK;
  }

  private Page ofProgram(EventRange range, Outputs outputs) {
    if (schemes.size() > 2) {
      throw new StowawayException("a page shows one scheme or two; give --scheme at most twice");
    }
    SchemeChoice last =
        Proposals.choose(
            schemes.isEmpty() ? SchemeChoice.DEFAULT : schemes.get(schemes.size() - 1), settings);
    Program program = machine.locateWithLines(given, last);
    outputs.protect(last);
    outputs.forEach(program::protectFrom);
    RunSpec spec = machine.spec(program).withArguments(arguments);
    spec = spec.withLimits(traceLimits.addTo(spec.limits()));

    // The page shows the program's output, so the terminal does not.
    Streams guest = parent.console.forGuest();
    Streams quiet = Streams.none().withInput(guest.stdin()).withWarnings(guest.warnings());
    Explainer explainer = new Explainer(program, sources.roots(program), range, quiet);
    if (schemes.size() < 2) {
      return explainer.page(spec.withScheme(last));
    }
    SchemeChoice first = Proposals.choose(schemes.get(0), Map.of());
    outputs.protect(first);
    return explainer.comparison(spec.withScheme(first), spec.withScheme(last));
  }

  private Page ofTraces(EventRange range, Outputs outputs) {
    for (OptionSpec option : command.commandLine().getParseResult().matchedOptions()) {
      if (!OPTIONS_FOR_TRACES.contains(option.longestName())) {
        throw new StowawayException(
            "%s is for a program, and %s is none; for a trace, leave it out"
                .formatted(option.longestName(), given));
      }
    }
    if (arguments.size() > 1) {
      throw new StowawayException("a page shows one trace or two; leave out the others");
    }
    outputs.protect(Path.of(given));
    arguments.forEach(second -> outputs.protect(Path.of(second)));
    return arguments.isEmpty()
        ? Page.of(Path.of(given), range, traceLimits.get())
        : Page.comparing(Path.of(given), Path.of(arguments.get(0)), range, traceLimits.get());
  }
}
