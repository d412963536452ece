package dev.stowaway.cli.commands;

import dev.stowaway.cli.output.Status;
import dev.stowaway.simulator.trace.Demo;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.ParentCommand;

@Command(name = "demo", description = "Watch one exception go into a return-address slot and out.")
final class DemoCommand implements Callable<Integer> {
  private static final String OPENING =
      """
      A C++ runtime keeps the current exception in thread-local storage. Stowaway
      hides it where a function keeps its return address. This is a real run:
      """;

  private static final String CLOSING =
      """

      Every event:  stowaway run --trace t.jsonl lesson:stash; stowaway replay t.jsonl
      Your program: stowaway run --stats main.cpp
      """;

  @ParentCommand StowawayCommand parent;

  @Override
  public Integer call() {
    List<Demo.Line> lines = Demo.run();
    PrintWriter out = parent.console.out();
    Ansi ansi = parent.console.colour() ? Ansi.ON : Ansi.OFF;
    out.println(OPENING);
    for (Demo.Line line : lines) {
      out.println(ansi.string("@|bold %-9s|@".formatted(line.heading())) + line.text());
    }
    out.print(CLOSING);
    return Status.OK;
  }
}
