package dev.stowaway.simulator.report;

import dev.stowaway.simulator.check.Result;
import dev.stowaway.simulator.run.SchemeChoice;
import java.util.regex.Pattern;

/** A check as Markdown, for a pull request or a CI summary. */
public final class MarkdownReport {
  /** An underscore within a word is no markup. */
  private static final Pattern MARKUP =
      Pattern.compile("[\\\\`*\\[\\]<>|&~$#]|(?<!\\p{Alnum})_|_(?!\\p{Alnum})");

  private MarkdownReport() {}

  public static String of(CheckReport report) {
    StringBuilder text = new StringBuilder("# Stowaway check\n\n");
    report.notes().forEach(note -> text.append("Note: ").append(escape(note)).append("\n\n"));
    text.append(report.summary().markdown(MarkdownReport::escape));
    report.caveat().ifPresent(caveat -> text.append('\n').append(caveat).append('\n'));
    section(text, "Verdicts", report.verdicts());
    report.remarks().forEach(remark -> text.append("\nNote: ").append(escape(remark)).append('\n'));
    CostTables.all(report.costs()).forEach((title, table) -> section(text, title, table));
    for (SchemeChoice scheme : report.schemes()) {
      for (Result result : report.problemsOf(scheme)) {
        text.append("\n## %s: %s\n\n".formatted(result.verdict(), escape(result.title())));
        // Nothing can end an indented block early, as backticks can a fenced one.
        text.append(result.explanation().indent(4));
      }
    }
    return text.toString();
  }

  private static void section(StringBuilder text, String title, Table table) {
    text.append("\n## ")
        .append(title)
        .append("\n\n")
        .append(table.markdown(MarkdownReport::escape));
  }

  private static String escape(String text) {
    return MARKUP.matcher(text).replaceAll("\\\\$0");
  }
}
