package dev.stowaway.programs.lessons;

import dev.stowaway.programs.Choices;
import dev.stowaway.programs.host.Bundle;
import dev.stowaway.programs.source.TestProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The course: small programs that ship with their binaries, so that no compiler is needed. */
public final class Lessons {
  static final String FOLDER = "lessons";
  private static final String SUPPORT = "support";
  private static final String KERNEL = "../cortex-m/rtos.h";

  private static final List<Lesson> COURSE = Bundle.read(FOLDER, Lessons::readCourse);
  private static final Map<String, String> SOURCES = Bundle.read(FOLDER, Lessons::readSources);

  private Lessons() {}

  /** All lessons, in the order of the course. */
  public static List<Lesson> all() {
    return COURSE;
  }

  public static Lesson named(String name) {
    return Choices.find(COURSE, "lesson", name);
  }

  /**
   * The text of a file that a lesson's line table names, such as {@code stash.cpp} or {@code
   * support/output.cpp}, with or without the compilation folder {@code ./} before it.
   */
  public static Optional<String> source(String fileName) {
    return Optional.ofNullable(SOURCES.get(fileName.replaceFirst("^(\\./)+", "")));
  }

  private static List<Lesson> readCourse(Path folder) throws IOException {
    List<Lesson> course = new ArrayList<>();
    for (String name : Files.readAllLines(folder.resolve("course.txt"))) {
      TestProgram program = TestProgram.read(folder.resolve(name + ".cpp")).withoutFile();
      String page = Files.readString(folder.resolve(name + ".md"));
      course.add(LessonPage.parse(course.size() + 1, page, program));
    }
    return List.copyOf(course);
  }

  private static Map<String, String> readSources(Path folder) throws IOException {
    Map<String, String> sources = new HashMap<>();
    COURSE.forEach(lesson -> sources.put(lesson.name() + ".cpp", lesson.source()));
    try (Stream<Path> files = Files.walk(folder.resolve(SUPPORT))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        sources.put(folder.relativize(file).toString().replace('\\', '/'), Files.readString(file));
      }
    }
    sources.put(KERNEL, Files.readString(folder.resolve(KERNEL).normalize()));
    return Map.copyOf(sources);
  }
}
