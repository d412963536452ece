package dev.stowaway.programs.lessons;

import dev.stowaway.programs.Choices;
import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.host.Bundle;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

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

  /** The ISAs that it has a binary for, the usual one first. */
  public List<Target> targets() {
    List<Target> named = program.directives().targets();
    return named.isEmpty() ? Stream.of(Target.values()).filter(Target::isLinux).toList() : named;
  }

  /** The freestanding binary, as a file in the cache. */
  public Path binary(Target target) {
    if (!targets().contains(target)) {
      throw new ProgramException(
          "the lesson %s is not built for %s; use one of %s"
              .formatted(this, target, Choices.list(targets())));
    }
    return Bundle.extract("%s/binaries/%s/%s.elf".formatted(Lessons.FOLDER, target.id(), name()));
  }

  @Override
  public String toString() {
    return name();
  }
}
