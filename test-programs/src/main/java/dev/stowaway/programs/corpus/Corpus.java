package dev.stowaway.programs.corpus;

import dev.stowaway.programs.Choices;
import dev.stowaway.programs.host.Bundle;
import dev.stowaway.programs.source.TestProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The test programs that ship with Stowaway: every {@code corpus/*.cpp} among the resources. */
public final class Corpus {
  private static final String FOLDER = "corpus";
  private static final List<TestProgram> PROGRAMS = Bundle.read(FOLDER, Corpus::readAll);

  private Corpus() {}

  /** All programs, by name. */
  public static List<TestProgram> programs() {
    return PROGRAMS;
  }

  public static TestProgram named(String name) {
    return Choices.find(PROGRAMS, "program", name);
  }

  private static List<TestProgram> readAll(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.toString().endsWith(".cpp"))
          .sorted()
          .map(file -> TestProgram.read(file).withoutFile())
          .toList();
    }
  }
}
