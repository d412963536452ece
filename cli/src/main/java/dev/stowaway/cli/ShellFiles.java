package dev.stowaway.cli;

import dev.stowaway.cli.commands.StowawayCommand;
import dev.stowaway.cli.output.Console;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.AutoComplete;
import picocli.CommandLine;

/** A step of the build: writes the archive's man page and shell completion to a folder. */
public final class ShellFiles {
  private ShellFiles() {}

  public static void main(String[] arguments) throws IOException {
    Path folder = Files.createDirectories(Path.of(arguments[0]));
    CommandLine parser = StowawayCommand.parser(Console.system());
    Files.writeString(folder.resolve("stowaway.1"), ManPage.of(parser.getCommandSpec()));
    Files.writeString(folder.resolve("stowaway.bash"), completion(parser));
  }

  /** picocli offers files only for a plain Path, and turns off the shell's own offer of them. */
  private static String completion(CommandLine parser) {
    return AutoComplete.bash("stowaway", parser)
        .replace("compopt +o default", "compopt -o default");
  }
}
