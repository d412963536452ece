package dev.stowaway.cli.commands;

import dev.stowaway.cli.output.Status;
import dev.stowaway.simulator.report.SchemeList;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(name = "schemes", description = "List the built-in schemes and their settings.")
final class SchemesCommand implements Callable<Integer> {
  @ParentCommand StowawayCommand parent;

  @Override
  public Integer call() {
    parent.console.out().print(SchemeList.text());
    return Status.OK;
  }
}
