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
 * @param detail what its page shows at first: {@code exceptions}, {@code records} or {@code slots}
 * @param contrasts the schemes that are worth showing beside {@code ra-slot}, best first
 * @param program the same source as an ordinary program, with its expected output
 */
public record Lesson(
    int number,
    String title,
    String detail,
    String text,
    String question,
    List<Choice> choices,
    String answer,
    List<Proof> proofs,
    List<Contrast> contrasts,
    TestProgram program) {

  /**
   * An answer that a student may give.
   *
   * @param reason why it is wrong; empty for the right one
   */
  public record Choice(String text, boolean right, String reason) {}

  /**
   * The first step of a kind whose sentence has some words. The kind {@code parting} stands for the
   * place where a comparison's runs part, and its words are that comparison's scheme.
   */
  public record Proof(String kind, String words) {}

  /** What another scheme does with the lesson's program, and why. */
  public record Contrast(String scheme, String text) {}

  public List<String> comparisonSchemes() {
    return contrasts.stream().map(Contrast::scheme).toList();
  }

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
