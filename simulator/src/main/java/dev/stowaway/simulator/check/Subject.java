package dev.stowaway.simulator.check;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.compile.NativeRuntime;
import dev.stowaway.programs.source.Expectation;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Targets;
import dev.stowaway.support.file.OutputFile;
import java.nio.file.Path;
import java.util.Optional;

/**
 * One build of one program: a row of the verdict table.
 *
 * @param name the file's name without its extension, or its path if another row has that name
 * @param given the program as it is named on the command line of {@code stowaway run}
 * @param build empty for a binary that exists already
 * @param source empty for a user's binary
 */
public record Subject(
    String name, String given, Isa isa, Optional<Build> build, Optional<TestProgram> source) {

  /** A program that has been found already, with the build that the user chose, if any. */
  public static Subject of(Program program, Optional<Build> build) {
    String name =
        program
            .source()
            .map(TestProgram::name)
            .orElseGet(() -> TestProgram.nameOf(program.binary()));
    return new Subject(name, program.given(), program.image().isa(), build, program.source());
  }

  /** The build, or just the ISA where the build is the program's default one. */
  public String buildLabel() {
    return build.filter(each -> !isDefault(each)).map(Build::label).orElse(isa.toString());
  }

  Subject namedByPath() {
    return new Subject(given, given, isa, build, source);
  }

  /** Whether the program's own directives allow the build. */
  boolean exists() {
    return build.isEmpty() || source.orElseThrow().appliesTo(build.get());
  }

  /** Why the program cannot be run on this ISA, if it says. */
  Optional<String> exclusion() {
    return build
        .map(each -> source.orElseThrow().directives().exclusions().get(each.target()))
        .map(reason -> isa + " " + reason);
  }

  /** A lesson's own binary has no runtime for {@code stock} to use. */
  boolean isFreestanding() {
    return build.isEmpty() && given.startsWith(Program.LESSON);
  }

  public Optional<Expectation> expectation() {
    return source.isPresent()
        ? source.get().expectation()
        : TestProgram.expectationBeside(Path.of(given));
  }

  public String stdin() {
    return source.map(TestProgram::stdin).orElseGet(() -> TestProgram.stdinBeside(Path.of(given)));
  }

  /** Refuses an output that would replace one of this program's files. */
  public void protectFrom(OutputFile output) {
    Program.protectFrom(output, given, source, build.filter(unused -> exists()));
  }

  Program locate(Limits limits, Optional<NativeRuntime> runtime) {
    return Program.locate(given, Optional.of(isa), build, limits, runtime);
  }

  /** How it is built when a runtime is linked in, which takes a lesson's source too. */
  Optional<Build> buildFromSource() {
    return build.or(() -> source.flatMap(program -> program.defaultBuild(Targets.of(isa))));
  }

  private boolean isDefault(Build other) {
    return source
        .flatMap(program -> program.defaultBuild(other.target()))
        .orElseGet(() -> Build.standard(other.target()))
        .equals(other);
  }
}
