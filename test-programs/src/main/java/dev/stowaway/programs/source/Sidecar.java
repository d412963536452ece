package dev.stowaway.programs.source;

import dev.stowaway.programs.ProgramException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The files beside a source or a binary that give its expected output, its input or its options.
 */
public enum Sidecar {
  EXPECTED(".expected"),
  STDIN(".stdin"),
  /** The directives of a static library that is a native runtime. */
  LINK(".link");

  private final String extension;

  Sidecar(String extension) {
    this.extension = extension;
  }

  /**
   * Finds the file. It is named after the program's whole name, as a binary such as {@code v1.2}
   * needs, or else after that name without its extension. Its own extension may be in any case.
   */
  public Optional<Path> beside(Path program) {
    return find(program, String.valueOf(program.getFileName()))
        .or(() -> find(program, TestProgram.nameOf(program)));
  }

  private Optional<Path> find(Path program, String stem) {
    String name = stem + extension;
    if (Files.exists(program.resolveSibling(name), LinkOption.NOFOLLOW_LINKS)) {
      return Optional.of(program.resolveSibling(name));
    }
    if (!program.getFileSystem().equals(FileSystems.getDefault())) {
      return Optional.empty(); // The bundled programs, whose names are exact.
    }
    String[] siblings = program.toAbsolutePath().resolveSibling("").toFile().list();
    List<String> found =
        Stream.of(Objects.requireNonNullElse(siblings, new String[0]))
            .filter(sibling -> sibling.startsWith(stem) && sibling.equalsIgnoreCase(name))
            .sorted()
            .toList();
    if (found.size() > 1) {
      throw new ProgramException(
          "%s has both %s beside it; remove one".formatted(program, String.join(" and ", found)));
    }
    return found.stream().findFirst().map(program::resolveSibling);
  }
}
