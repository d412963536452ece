package dev.stowaway.cli.options;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that say where a dynamic program's libraries are. */
public final class LibraryOptions {
  @Option(
      names = "--sysroot",
      paramLabel = "DIR",
      description = "Where a dynamic program's loader and libraries are. Default: Debian's.")
  public Optional<Path> sysroot = Optional.empty();

  @Option(
      names = "--library-path",
      paramLabel = "DIR",
      split = ":",
      description = "Further folders with shared libraries that the program may load.")
  public List<Path> path = new ArrayList<>();
}
