package dev.stowaway.cli.options;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.trace.Recording;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The option that says which source files a trace or a page may quote. */
public final class SourceOptions {
  @Option(
      names = "--source-root",
      paramLabel = "DIR",
      description =
          "Quote source files only from under DIR. Default: the program's folder and this one.")
  List<Path> sourceRoots = new ArrayList<>();

  public List<Path> roots(Program program) {
    for (Path root : sourceRoots) {
      if (!Files.isDirectory(root)) {
        throw new StowawayException("--source-root " + root + " is not a folder; check the path");
      }
    }
    return sourceRoots.isEmpty() ? Recording.defaultSourceRoots(program) : sourceRoots;
  }
}
