package dev.stowaway.programs;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The test programs that ship with Stowaway: every {@code corpus/*.cpp} among the resources. */
public final class Corpus {
  private static final String FOLDER = "corpus";
  private static final List<TestProgram> PROGRAMS = load();

  private Corpus() {}

  /** All programs, by name. */
  public static List<TestProgram> programs() {
    return PROGRAMS;
  }

  public static TestProgram named(String name) {
    return Names.find(PROGRAMS.toArray(TestProgram[]::new), "program", name);
  }

  private static List<TestProgram> load() {
    try {
      Path home = Path.of(Corpus.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      if (Files.isDirectory(home)) {
        return readAll(home.resolve(FOLDER));
      }
      try (FileSystem jar = FileSystems.newFileSystem(home)) {
        return readAll(jar.getPath(FOLDER));
      }
    } catch (IOException | URISyntaxException e) {
      throw new ProgramException("cannot read the bundled programs: build Stowaway again", e);
    }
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
