package dev.stowaway.support.text;

import java.nio.charset.StandardCharsets;
import java.util.stream.Collectors;

/** Makes text from a guest or a trace safe to print: it can neither move nor restyle a terminal. */
public final class Text {
  private static final int QUOTE_LIMIT = 200;
  private static final String PLAIN_WORD = "[\\w@%+=:,./-]+";

  private Text() {}

  /** The text on one line, with control and direction-changing characters as C escapes. */
  public static String safe(String text) {
    if (text.chars().allMatch(c -> c >= ' ' && c <= '~')) {
      return text;
    }
    StringBuilder safe = new StringBuilder();
    text.codePoints().forEach(c -> safe.append(isVisible(c) ? Character.toString(c) : escape(c)));
    return safe.toString();
  }

  /** Safe text, whose end is left out if it has more characters than a limit. */
  public static String safe(String text, int limit) {
    return text.length() > limit ? safe(text.substring(0, limit)) + "..." : safe(text);
  }

  /** One word of a command for the user to paste, in single quotes if a shell needs them. */
  public static String shellWord(String word) {
    return word.matches(PLAIN_WORD) ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  /** Safe text in double quotes, shortened if it is long. */
  public static String quote(String text) {
    String shown = text.substring(0, Math.min(text.length(), QUOTE_LIMIT));
    String quoted = '"' + safe(shown.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
    return shown.length() < text.length() ? quoted + "..." : quoted;
  }

  /** Quotes a string with one character for each byte. If it is not UTF-8, it has hex escapes. */
  public static String quoteBytes(String bytes) {
    String text = decode(bytes);
    return text.indexOf('\uFFFD') < 0
        ? quote(text)
        : quote(bytes)
            .chars()
            .mapToObj(c -> c > '~' ? escape(c) : Character.toString(c))
            .collect(Collectors.joining());
  }

  /** Reads as UTF-8 the bytes of an input or output event, which has one character for each. */
  public static String decode(String bytes) {
    return new String(bytes.getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
  }

  /** A number with its noun, as in "1 frame" and "2 frames". */
  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  private static boolean isVisible(int codePoint) {
    return switch (Character.getType(codePoint)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      default -> true;
    };
  }

  private static String escape(int codePoint) {
    return switch (codePoint) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default ->
          codePoint <= 0xff ? "\\x%02x".formatted(codePoint) : "\\u{%x}".formatted(codePoint);
    };
  }
}
