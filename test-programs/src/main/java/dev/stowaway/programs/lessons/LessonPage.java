package dev.stowaway.programs.lessons;

import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.source.TestProgram;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a lesson's {@code NAME.md}, whose format is in docs/lessons.md. */
final class LessonPage {
  private static final Pattern LAYOUT =
      Pattern.compile(
          """
          \\# \\ (?<title>[^\\n]+) \\n+
          Compare: \\ (?<schemes>[^\\n]+) \\n+
          \\#\\# \\ Text \\n (?<text>.+?) \\n
          \\#\\# \\ Question \\n (?<question>.+?) \\n
          \\#\\# \\ Answer \\n (?<answer>.+)
          """,
          Pattern.COMMENTS | Pattern.DOTALL);

  private LessonPage() {}

  static Lesson parse(int number, String page, TestProgram program) {
    Matcher parts = LAYOUT.matcher(tidy(page));
    if (!parts.matches()) {
      throw new ProgramException(
          "%s.md is not a lesson; give it '# TITLE', 'Compare: SCHEMES', '## Text', '## Question' and '## Answer', in that order"
              .formatted(program.name()));
    }
    return new Lesson(
        number,
        parts.group("title"),
        unwrap(parts.group("text")),
        unwrap(parts.group("question")),
        unwrap(parts.group("answer")),
        List.of(parts.group("schemes").split(" *, *")),
        program);
  }

  private static String tidy(String page) {
    List<String> lines = page.replace("\uFEFF", "").lines().map(String::strip).toList();
    return String.join("\n", lines).strip().replaceAll("\n{3,}", "\n\n");
  }

  private static String unwrap(String paragraphs) {
    return paragraphs.strip().replaceAll("(?<!\n)\n(?!\n)", " ");
  }
}
