package dev.stowaway.cli;

import dev.stowaway.cli.output.Status;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The README or a page of docs/, as the commands and listings that it shows. */
record ManualPage(Path file) {
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  private static final Pattern BLOCK =
      Pattern.compile(
          "(?:^([^\n]*)\n\n)?^ *```(\\w*)\n(.*?)^ *```", Pattern.DOTALL | Pattern.MULTILINE);
  private static final Pattern SPAN = Pattern.compile("`([^`]+)`");
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)]+)\\)");

  /**
   * A fenced block.
   *
   * @param lead the line of prose before it
   */
  record Block(String lead, String language, String text) {
    /** Each line of an {@code sh} block, or the first of a {@code console} block. */
    List<Command> commands() {
      List<String> lines = text.replace("\\\n", " ").lines().toList();
      if (lines.get(0).startsWith("$ ")) {
        return List.of(new Command(lines.get(0).substring(2), lines.subList(1, lines.size())));
      }
      return language.equals("sh") ? lines.stream().map(Command::of).toList() : List.of();
    }

    /** What the pattern's first group matches in the lead. */
    Optional<String> inLead(String regex) {
      return Pattern.compile(regex).matcher(lead).results().findFirst().map(m -> m.group(1));
    }
  }

  /**
   * A line for the shell.
   *
   * @param shown its output, if the page shows that; {@code ...} stands for any lines
   */
  record Command(String line, List<String> shown) {
    static Command of(String line) {
      return new Command(line, List.of());
    }

    /** Without a comment or a redirection. */
    List<String> words() {
      return List.of(line.replaceFirst(" (#|> ).*", "").strip().split("\\s+", -1));
    }

    boolean isStowaway() {
      return List.of("stowaway", "./stowaway").contains(words().get(0));
    }

    /** 0, unless its comment says "status N" or its output shows a failure. */
    int status() {
      if (shown.stream().anyMatch(each -> each.matches("(fail:|failed) .*"))) {
        return Status.FOUND;
      }
      var stated = Pattern.compile("#.*status (\\d+)").matcher(line);
      return stated.find() ? Integer.parseInt(stated.group(1)) : Status.OK;
    }
  }

  static List<ManualPage> all() throws IOException {
    List<ManualPage> pages = new ArrayList<>(List.of(new ManualPage(ROOT.resolve("README.md"))));
    try (Stream<Path> files = Files.list(ROOT.resolve("docs"))) {
      files
          .filter(f -> f.toString().endsWith(".md"))
          .sorted()
          .map(ManualPage::new)
          .forEach(pages::add);
    }
    return pages;
  }

  static ManualPage named(String name) {
    return new ManualPage(ROOT.resolve("docs").resolve(name));
  }

  List<Block> blocks() {
    return BLOCK
        .matcher(text())
        .results()
        .map(m -> new Block(m.group(1) == null ? "" : m.group(1), m.group(2), m.group(3)))
        .toList();
  }

  /** The code within its sentences and tables. */
  List<Command> spans() {
    return inProse(SPAN).map(Command::of).toList();
  }

  /** The targets of its links within the project. */
  List<String> links() {
    return inProse(LINK).toList();
  }

  /** The anchors that GitHub gives its headings. */
  List<String> anchors() {
    return inProse(Pattern.compile("(?m)^#+ (.*)"))
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private Stream<String> inProse(Pattern pattern) {
    String prose = text().replaceAll("(?s)```.*?```", "");
    return pattern.matcher(prose).results().map(m -> m.group(1));
  }

  private String text() {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return ROOT.relativize(file).toString();
  }
}
