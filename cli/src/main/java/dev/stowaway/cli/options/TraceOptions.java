package dev.stowaway.cli.options;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.trace.Recording;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that record a run. */
public final class TraceOptions {

  @Option(
      names = "--trace",
      paramLabel = "FILE",
      description = "Record the run as JSON Lines; gzip if the name ends in .gz.")
  public Optional<Path> file = Optional.empty();

  @Option(
      names = "--embed",
      description = "Put the program and its libraries into the trace, to verify it anywhere.")
  boolean embed;

  @Mixin SourceOptions sources = new SourceOptions();

  public Optional<Recording> recording(Program program, Optional<Build> build) {
    if (file.isEmpty() && embed) {
      throw new StowawayException("--embed needs a trace to embed in; add --trace FILE");
    }

    List<Path> roots = sources.roots(program);
    return file.map(
        trace -> new Recording(trace, program, new Recording.Extras(embed, roots, build)));
  }
}
