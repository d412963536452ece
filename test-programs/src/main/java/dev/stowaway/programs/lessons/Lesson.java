package dev.stowaway.programs.lessons;

import dev.stowaway.programs.Bundle;
import dev.stowaway.programs.Target;
import dev.stowaway.programs.TestProgram;
import java.nio.file.Path;
import java.util.List;

/**
 * One lesson of the course. Its text, question and answer are plain text with one paragraph a line,
 * a blank line between paragraphs, and {@code `backticks`} around code.
 *
 * @param number its place in the course, from 1
 * @param comparisonSchemes the schemes that are worth showing beside {@code ra-slot}, best first
 * @param program the same source as an ordinary program, with its expected output
 */
public record Lesson(
    int number,
    String title,
    String text,
    String question,
    String answer,
    List<String> comparisonSchemes,
    TestProgram program) {

  /** The word after {@code lesson:} on the command line. */
  public String name() {
    return program.name();
  }

  public String source() {
    return program.source();
  }

  /** The source's path as the binary's line table gives it, such as {@code ./stash.cpp}. */
  public String sourceName() {
    return "./" + name() + ".cpp";
  }

  /** The freestanding binary, as a file in the cache. */
  public Path binary(Target target) {
    return Bundle.extract("%s/binaries/%s/%s.elf".formatted(Lessons.FOLDER, target.id(), name()));
  }

  @Override
  public String toString() {
    return name();
  }
}
