package dev.stowaway.programs;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a run should print on standard output, and its exit status (128 + signal if killed). */
public record Expectation(String stdout, int status) {
  private static final Pattern LAST_LINE = Pattern.compile("exit=(\\d{1,3})\\z");

  /** Reads the text of a {@code .expected} file. */
  public static Expectation parse(String fileName, String text) {
    Matcher last = LAST_LINE.matcher(text.stripTrailing());
    if (!last.find()) {
      throw new ProgramException(
          fileName + " gives no exit status; end it with a line such as 'exit=0'");
    }
    return new Expectation(text.substring(0, last.start()), Integer.parseInt(last.group(1)));
  }

  /** Compares line by line. Blank lines and the kind of line end do not count: editors add them. */
  public boolean isMetBy(String actualStdout, int actualStatus) {
    return status == actualStatus && lines(stdout).equals(lines(actualStdout));
  }

  /** The lines that count in a comparison. */
  public static List<String> lines(String text) {
    return text.lines().filter(line -> !line.isBlank()).toList();
  }
}
