package dev.stowaway.cli.options;

import dev.stowaway.support.access.HostAccess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that say what a guest may have of the host. */
public final class AccessOptions {
  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Let the program read this folder, under the same path. Repeatable.")
  List<Path> readable = new ArrayList<>();

  @Option(
      names = "--writable-dir",
      paramLabel = "DIR",
      description =
          "Let it write there too. Only run changes the folder; other commands work on a private copy.")
  List<Path> writable = new ArrayList<>();

  @Option(
      names = "--env",
      paramLabel = "NAME[=VALUE]",
      description = "Set a variable for the program, or pass on your own. Repeatable.")
  List<String> variables = new ArrayList<>();

  @Option(
      names = "--sysroot",
      paramLabel = "DIR",
      description = "Where a dynamic program's loader and libraries are. Default: Debian's.")
  Optional<Path> sysroot = Optional.empty();

  @Option(
      names = "--library-path",
      paramLabel = "DIR",
      split = ":",
      description = "Further folders with shared libraries that the program may load.")
  List<Path> libraryPath = new ArrayList<>();

  public HostAccess get() {
    List<HostAccess.Grant> grants = new ArrayList<>();
    readable.forEach(folder -> grants.add(new HostAccess.Grant(folder, false)));
    writable.forEach(folder -> grants.add(new HostAccess.Grant(folder, true)));
    Map<String, String> environment = new HashMap<>();
    for (String variable : variables) {
      String[] parts = variable.split("=", 2);
      // A variable that is not set here stays unset, so one command line can serve many tests.
      Optional.ofNullable(parts.length == 2 ? parts[1] : System.getenv(variable))
          .ifPresent(value -> environment.put(parts[0], value));
    }
    return HostAccess.of(sysroot, libraryPath, grants, environment);
  }
}
