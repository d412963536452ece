package dev.stowaway.cli;

import dev.stowaway.cli.commands.StowawayCommand;
import dev.stowaway.cli.output.Console;

/** Runs the command line on the process's standard streams, and exits with its status. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    // picocli would otherwise load these classes, and look for Groovy's, on every start.
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
    System.setProperty("picocli.disable.closures", "true");
    System.exit(StowawayCommand.execute(Console.system(), arguments));
  }
}
