package dev.stowaway.programs.generator;

import dev.stowaway.programs.source.TestProgram;
import java.util.List;

/**
 * A random program. It has no undefined behaviour, exits with status 0, and prints the same under
 * every thread schedule, compiler and ISA.
 */
public final class GeneratedProgram {
  private final long seed;
  private final List<ClassType> classes;
  private final List<Statement> body;

  GeneratedProgram(long seed, List<ClassType> classes, List<Statement> body) {
    this.seed = seed;
    this.classes = List.copyOf(classes);
    this.body = List.copyOf(body);
  }

  public long seed() {
    return seed;
  }

  /** The number of statements. */
  public int size() {
    return body.stream().mapToInt(statement -> statement.flattened().size()).sum();
  }

  public String source() {
    return Renderer.render(List.of(this));
  }

  /** The program for the compiler driver. It has no expectation: the oracle supplies that. */
  public TestProgram toTestProgram() {
    return together(List.of(this));
  }

  /** Programs with different seeds in one source, so that they share the cost of a build. */
  public static TestProgram together(List<GeneratedProgram> programs) {
    return TestProgram.of(
        "generated_" + Long.toUnsignedString(programs.get(0).seed), Renderer.render(programs));
  }

  List<ClassType> classes() {
    return classes;
  }

  List<Statement> body() {
    return body;
  }

  boolean isWellFormed() {
    return body.stream().allMatch(statement -> statement.isWellFormed(false));
  }
}
