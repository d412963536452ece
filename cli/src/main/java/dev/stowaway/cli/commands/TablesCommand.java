package dev.stowaway.cli.commands;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.cli.options.LimitOptions;
import dev.stowaway.cli.options.MachineOptions;
import dev.stowaway.cli.output.Status;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.tables.FunctionTables;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "tables",
    description = "Show a function's unwind tables beside its disassembly.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "",
      "  stowaway tables lesson:stash try_update",
      "  stowaway tables ./a.out 'Parser::parse(int)'"
    })
final class TablesCommand implements Callable<Integer> {
  @ParentCommand StowawayCommand parent;

  @Option(names = "--isa", paramLabel = "ISA", description = MachineOptions.ISA)
  Optional<Isa> isa = Optional.empty();

  @Option(names = "--build", paramLabel = "BUILD", description = MachineOptions.BUILD)
  Optional<Build> build = Optional.empty();

  @Mixin LimitOptions.OfProgram limits = new LimitOptions.OfProgram();

  @Parameters(index = "0", paramLabel = "PROGRAM", description = MachineOptions.PROGRAM)
  String given = "";

  @Parameters(
      index = "1",
      paramLabel = "FUNCTION",
      description = "A name, mangled or not, with or without its parameters; or an address in it.")
  String function = "";

  @Override
  public Integer call() {
    FunctionTables.describe(Program.locate(given, isa, build, limits.get()).image(), function)
        .forEach(parent.console.out()::println);
    return Status.OK;
  }
}
