package dev.stowaway.cli.commands;

import dev.stowaway.cli.output.Status;
import dev.stowaway.programs.compile.GuestHeader;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "header",
    description = "Print stowaway.h, with which a program polls, masks and interrupts.",
    footer = {
      "",
      "Only your own builds need a copy: a .cpp file that Stowaway compiles finds it.",
      "",
      "  stowaway header > stowaway.h"
    })
final class HeaderCommand implements Callable<Integer> {
  @ParentCommand StowawayCommand parent;

  @Override
  public Integer call() {
    parent.console.out().print(GuestHeader.text());
    return Status.OK;
  }
}
