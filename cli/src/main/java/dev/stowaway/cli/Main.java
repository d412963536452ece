package dev.stowaway.cli;

/** The process: it gives the command line the real streams, and exits with its status. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    System.exit(StowawayCommand.execute(Console.system(), arguments));
  }
}
