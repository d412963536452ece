package dev.stowaway.programs.lessons;

import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.source.TestProgram;
import java.util.List;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a lesson's {@code NAME.md}, whose format is in docs/lessons.md. */
final class LessonPage {
  private static final Pattern LAYOUT =
      Pattern.compile(
          """
          \\# \\ (?<title>[^\\n]+) \\n+
          Detail: \\ (?<detail>exceptions|records|slots) \\n+
          \\#\\# \\ Text \\n (?<text>.+?) \\n
          \\#\\# \\ Question \\n (?<question>.+?) \\n
          \\#\\# \\ Choices \\n (?<choices>.+?) \\n
          \\#\\# \\ Answer \\n (?<answer>.+?) \\n
          (?<proofs>Proof: .+?) \\n
          (?<contrasts>\\#\\# \\ Beside \\ .+)
          """,
          Pattern.COMMENTS | Pattern.DOTALL);

  private static final Pattern CHOICE =
      Pattern.compile("(?ms)^- \\[([ x])] ([^\\n]+)(.*?)(?=^- \\[|\\z)");
  private static final Pattern PROOF = Pattern.compile("Proof: ([\\w-]+): (.+)");
  private static final Pattern CONTRAST =
      Pattern.compile("(?ms)^## Beside (\\S+)\\n(.+?)(?=^## |\\z)");

  private LessonPage() {}

  static Lesson parse(int number, String page, TestProgram program) {
    Matcher parts = LAYOUT.matcher(tidy(page));
    if (!parts.matches()) {
      throw new ProgramException(
          "%s.md is not a lesson; give it '# TITLE', 'Detail: LEVEL', '## Text', '## Question', '## Choices', '## Answer', 'Proof: KIND: WORDS' and '## Beside SCHEME', in that order"
              .formatted(program.name()));
    }
    return new Lesson(
        number,
        parts.group("title"),
        parts.group("detail"),
        unwrap(parts.group("text")),
        unwrap(parts.group("question")),
        choices(parts.group("choices"), program),
        unwrap(parts.group("answer")),
        each(
            PROOF,
            parts.group("proofs"),
            found -> new Lesson.Proof(found.group(1), found.group(2))),
        each(
            CONTRAST,
            parts.group("contrasts"),
            found -> new Lesson.Contrast(found.group(1), unwrap(found.group(2)))),
        program);
  }

  private static List<Lesson.Choice> choices(String text, TestProgram program) {
    List<Lesson.Choice> choices =
        each(
            CHOICE,
            text,
            found ->
                new Lesson.Choice(
                    found.group(2), found.group(1).equals("x"), unwrap(found.group(3))));
    if (choices.stream().filter(Lesson.Choice::right).count() != 1
        || choices.stream().anyMatch(choice -> choice.right() != choice.reason().isEmpty())) {
      throw new ProgramException(
          "%s.md has bad choices; mark one '- [x]', and give each '- [ ]' a reason on its next line"
              .formatted(program.name()));
    }
    return choices;
  }

  private static <T> List<T> each(Pattern pattern, String text, Function<MatchResult, T> read) {
    return pattern.matcher(text).results().map(read).toList();
  }

  private static String tidy(String page) {
    List<String> lines = page.replace("\uFEFF", "").lines().map(String::strip).toList();
    return String.join("\n", lines).strip().replaceAll("\n{3,}", "\n\n");
  }

  private static String unwrap(String paragraphs) {
    return paragraphs.strip().replaceAll("(?<!\n)\n(?!\n)", " ");
  }
}
