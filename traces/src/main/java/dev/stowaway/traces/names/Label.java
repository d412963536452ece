package dev.stowaway.traces.names;

import java.util.regex.Pattern;

/** A demangled name, with a form that is short enough for a sentence or a frame's heading. */
public record Label(String full, String brief) {
  private static final int MAX_LENGTH = 44;
  private static final String GAP = "…";
  private static final String ANONYMOUS = "(anonymous namespace)::";

  /** The operators whose brackets open or close nothing. */
  private static final Pattern OPERATOR =
      Pattern.compile("operator(<=>|<<=?|>>=?|[<>]=?|->\\*?|\\(\\))");

  /** A return type that is an expression, once its parentheses have been emptied. */
  private static final Pattern DECLTYPE = Pattern.compile("^decltype ?\\(" + GAP + "\\) ");

  /** A terminal's line has room for more. */
  private static final int MAX_PRINTED = 100;

  /** Drops template arguments, then parameters, then the beginning, until the name fits. */
  public static Label of(String name) {
    return of(name, MAX_LENGTH);
  }

  private static Label of(String name, int most) {
    String brief = name.length() > most ? name.replace(ANONYMOUS, "") : name;
    brief = collapse(collapse(brief, '<', '>', most), '(', ')', most);
    brief = DECLTYPE.matcher(brief).replaceFirst("");
    if (brief.length() > most) {
      brief = GAP + brief.substring(brief.length() - most + 1);
    }
    return new Label(name, brief);
  }

  public static String forPage(String name) {
    return name.length() <= MAX_LENGTH ? name : of(name).brief();
  }

  public static String forTerminal(String name) {
    return name.length() <= MAX_PRINTED ? name : of(name, MAX_PRINTED).brief();
  }

  private static String collapse(String name, char open, char close, int most) {
    if (name.length() <= most) {
      return name;
    }
    String brackets =
        OPERATOR.matcher(name).replaceAll(found -> " ".repeat(found.group().length()));
    StringBuilder kept = new StringBuilder();
    int depth = 0;
    for (int i = 0; i < name.length(); i++) {
      char next = brackets.charAt(i);
      if (next == close && depth > 0) {
        depth--;
        if (depth == 0 && name.charAt(i - 1) != open) {
          kept.append(GAP);
        }
      }
      if (depth == 0) {
        kept.append(name.charAt(i));
      }
      if (next == open) {
        depth++;
      }
    }
    return kept.toString();
  }
}
