package dev.stowaway.programs.host;

import dev.stowaway.programs.ProgramException;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * A program of the host.
 *
 * @param commands its possible names, in order of preference
 * @param debianPackage what to install when it is missing
 */
public record Tool(List<String> commands, String debianPackage) {
  public Tool {
    commands = List.copyOf(commands);
  }

  /** Where the tool is on the {@code PATH}. */
  public Optional<Path> find() {
    String[] folders = Objects.toString(System.getenv("PATH"), "").split(File.pathSeparator, -1);
    return commands.stream()
        .flatMap(command -> Arrays.stream(folders).map(folder -> Path.of(folder, command)))
        .filter(file -> file.isAbsolute() && Files.isExecutable(file))
        .findFirst();
  }

  /** Says how to install the tool, for the end of an error message. */
  public String remedy() {
    return remedy(debianPackage);
  }

  public static String remedy(String debianPackages) {
    return "on Debian or Ubuntu, run 'sudo apt-get install %s'".formatted(debianPackages);
  }

  /** As {@link #find}, but a missing tool is an error that names its package. */
  public Path require() {
    return find()
        .orElseThrow(
            () -> new ProgramException(commands.get(0) + " is not installed; " + remedy()));
  }
}
