package dev.stowaway.programs.source;

import dev.stowaway.programs.ProgramException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a run should print on standard output, and its exit status (128 + signal if killed).
 *
 * @param stdout one character for each byte, as are the strings that it is compared with
 */
public record Expectation(String stdout, int status) {
  private static final Pattern LAST_LINE = Pattern.compile("exit=(\\d{1,3})\\z");
  private static final Pattern WIDE_LAST_LINE = Pattern.compile("e\0+x\0+i\0+t\0+=");
  private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

  /** Reads the bytes of a {@code .expected} file. */
  public static Expectation parse(String fileName, String bytes) {
    Matcher last = LAST_LINE.matcher(bytes.stripTrailing());
    if (last.find()) {
      return new Expectation(bytes.substring(0, last.start()), Integer.parseInt(last.group(1)));
    }
    throw new ProgramException(
        WIDE_LAST_LINE.matcher(bytes).find()
            ? fileName + " is saved as UTF-16 or UTF-32; save it as UTF-8"
            : fileName + " gives no exit status; end it with a line such as 'exit=0'");
  }

  /** Compares line by line. Blank lines and the kind of line end do not count: editors add them. */
  public boolean isMetBy(String actualStdout, int actualStatus) {
    return status == actualStatus && linesWantedOf(actualStdout).equals(lines(actualStdout));
  }

  /** The expected lines. A byte-order mark is an editor's, unless the program prints one too. */
  public List<String> linesWantedOf(String actualStdout) {
    boolean added = stdout.startsWith(BYTE_ORDER_MARK) && !actualStdout.startsWith(BYTE_ORDER_MARK);
    return lines(added ? stdout.substring(BYTE_ORDER_MARK.length()) : stdout);
  }

  /** The lines that count in a comparison. */
  public static List<String> lines(String text) {
    return text.lines().filter(line -> !line.isBlank()).toList();
  }
}
