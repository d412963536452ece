package dev.stowaway.cli.output;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.programs.compile.NativeRuntime;
import dev.stowaway.simulator.proposal.Proposals;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.support.file.OutputFile;
import dev.stowaway.support.file.OutputKind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The files that one command will write. Each is checked before the command starts work. */
public final class Outputs {
  private static final Path STANDARD_INPUT = Path.of("/dev/stdin");
  private static final Path STANDARD_OUTPUT = Path.of("/dev/stdout");
  private static final Path STANDARD_ERROR = Path.of("/dev/stderr");

  private final List<OutputFile> files = new ArrayList<>();

  /**
   * Refuses a file that cannot be written, or that is the user's own work. If its name is
   * forgotten, as in {@code check --html *.cpp}, the option takes that of an input.
   */
  public Outputs add(Path path, OutputKind kind) {
    String name = path.toString();
    if (Program.isSource(name) || Proposals.isFile(name)) {
      throw new StowawayException(
          "%s is the name of a %s; give the output a file name of its own"
              .formatted(name, Program.isSource(name) ? "program" : "proposal"));
    }
    OutputFile file = new OutputFile(path, kind);
    file.requireOtherThan(STANDARD_INPUT);
    file.requireReplaceable();
    files.forEach(file::requireApartFrom);
    for (Path redirected : List.of(STANDARD_OUTPUT, STANDARD_ERROR)) {
      if (Files.isRegularFile(redirected)) {
        file.requireApartFrom(new OutputFile(redirected, kind));
      }
    }
    files.add(file);
    return this;
  }

  public void protect(Path input) {
    files.forEach(file -> file.requireOtherThan(input));
  }

  public void protect(SchemeChoice scheme) {
    scheme.file().ifPresent(this::protect);
    scheme.runtime().flatMap(NativeRuntime::directivesFile).ifPresent(this::protect);
  }

  public void forEach(Consumer<OutputFile> check) {
    files.forEach(check);
  }
}
