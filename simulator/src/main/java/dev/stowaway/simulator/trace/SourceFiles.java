package dev.stowaway.simulator.trace;

import dev.stowaway.abi.line.SourceLine;
import dev.stowaway.programs.lessons.Lessons;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.traces.format.Note;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The source text that a trace may quote. A program's line table can name any file on the host. */
final class SourceFiles {
  private static final int LINES_AROUND = 7;
  private static final int MAX_LINE_LENGTH = 400;
  private static final int MAX_FILE_SIZE = 16 << 20;

  private static final Pattern SOURCE_NAME =
      Pattern.compile(
          "(?i).+\\.([ch](c|h|pp|xx|\\+\\+)?|cp|cppm|ixx|inl|inc|[it]pp|t(cc|xx)|ii?|def|s|sx|asm|mm?|rs)");

  /** The standard library's headers have no extension, but their first lines have this mark. */
  private static final Pattern CXX_MODE_LINE = Pattern.compile("//.*-\\*- ?C\\+\\+ ?-\\*-");

  private final Function<String, Optional<String>> read;
  private final Map<String, List<String>> files = new HashMap<>();
  private final Map<String, SourceText> texts = new HashMap<>();

  private SourceFiles(Function<String, Optional<String>> read) {
    this.read = read;
  }

  static SourceFiles of(Program program, List<Path> roots) {
    if (program.given().startsWith(Program.CORPUS)) {
      return new SourceFiles(
          name ->
              program
                  .source()
                  .filter(own -> name.endsWith("./" + own.name() + ".cpp"))
                  .map(TestProgram::source));
    }
    return program.given().startsWith(Program.LESSON)
        ? new SourceFiles(Lessons::source)
        : under(roots);
  }

  /** Only source files that really lie under one of the roots, once links are followed. */
  static SourceFiles under(List<Path> roots) {
    return new SourceFiles(
        name -> roots.stream().flatMap(root -> readUnder(root, name).stream()).findFirst());
  }

  /** A file that may not be read is empty. */
  SourceText text(String file) {
    return texts.computeIfAbsent(file, name -> new SourceText(lines(name)));
  }

  private List<String> lines(String file) {
    return files.computeIfAbsent(file, name -> read.apply(name).orElse("").lines().toList());
  }

  Note.Source around(SourceLine place) {
    List<String> lines = lines(place.file());
    if (place.line() < 1 || place.line() > lines.size()) {
      return new Note.Source(place.file(), place.line(), place.line(), List.of());
    }
    int first = Math.max(1, place.line() - LINES_AROUND);
    List<String> text =
        lines.subList(first - 1, Math.min(lines.size(), place.line() + LINES_AROUND)).stream()
            .map(line -> line.substring(0, Math.min(line.length(), MAX_LINE_LENGTH)))
            .toList();
    return new Note.Source(place.file(), place.line(), first, text);
  }

  private static Optional<String> readUnder(Path root, String name) {
    try {
      Path file = root.resolve(name).toRealPath();
      if (!file.startsWith(root.toRealPath())
          || !Files.isRegularFile(file)
          || Files.size(file) > MAX_FILE_SIZE) {
        return Optional.empty();
      }
      String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
      boolean isSource =
          SOURCE_NAME.matcher(String.valueOf(file.getFileName())).matches()
              || CXX_MODE_LINE.matcher(text).lookingAt();
      return isSource ? Optional.of(text.replaceFirst("^\uFEFF", "")) : Optional.empty();
    } catch (IOException | InvalidPathException unreadable) {
      return Optional.empty();
    }
  }
}
