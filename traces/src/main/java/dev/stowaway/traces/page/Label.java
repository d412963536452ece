package dev.stowaway.traces.page;

import java.util.regex.Pattern;

/** A demangled name, with a form that is short enough for a sentence or a frame's heading. */
record Label(String full, String brief) {
  private static final int MAX_LENGTH = 44;
  private static final String GAP = "…";
  private static final String ANONYMOUS = "(anonymous namespace)::";

  /** The operators whose brackets open or close nothing. */
  private static final Pattern OPERATOR =
      Pattern.compile("operator(<=>|<<=?|>>=?|[<>]=?|->\\*?|\\(\\))");

  /** A return type that is an expression, once its parentheses have been emptied. */
  private static final Pattern DECLTYPE = Pattern.compile("^decltype ?\\(" + GAP + "\\) ");

  /** Drops template arguments, then parameters, then the beginning, until the name fits. */
  static Label of(String name) {
    String brief = name.length() > MAX_LENGTH ? name.replace(ANONYMOUS, "") : name;
    brief = collapse(collapse(brief, '<', '>'), '(', ')');
    brief = DECLTYPE.matcher(brief).replaceFirst("");
    if (brief.length() > MAX_LENGTH) {
      brief = GAP + brief.substring(brief.length() - MAX_LENGTH + 1);
    }
    return new Label(name, brief);
  }

  String shortenIn(String sentence) {
    return sentence.replace(full, brief);
  }

  private static String collapse(String name, char open, char close) {
    if (name.length() <= MAX_LENGTH) {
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
