package dev.stowaway.cli;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.simulator.proposal.Proposals;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.traces.OutputFile;
import java.nio.file.Path;

/** What every command asks of an output file before it starts work. */
final class Outputs {
  private Outputs() {}

  /**
   * Refuses a file that cannot be written, or that is the user's own work. If its name is
   * forgotten, as in {@code check --html *.cpp}, the option takes that of an input.
   */
  static void requireFit(Path file) {
    String name = file.toString();
    if (Program.isSource(name) || Proposals.isFile(name)) {
      throw new StowawayException(
          "%s is the name of a %s; give the output a file name of its own"
              .formatted(name, Program.isSource(name) ? "program" : "proposal"));
    }
    OutputFile.requireNoBinary(file);
    OutputFile.requireWritable(file);
  }
}
