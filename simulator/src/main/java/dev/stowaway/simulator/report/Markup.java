package dev.stowaway.simulator.report;

/** Keeps text from becoming XML or HTML. */
final class Markup {
  private Markup() {}

  /** For content and for attributes in double quotes. XML has no U+FFFE or U+FFFF. */
  static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;")
        .replaceAll("[\\x{FFFE}\\x{FFFF}]", "?");
  }
}
