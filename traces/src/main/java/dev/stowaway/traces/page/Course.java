package dev.stowaway.traces.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.support.file.OutputFile;
import dev.stowaway.support.file.OutputKind;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The front page of a course. Texts have a paragraph a line and backticks around code. */
public record Course(List<Item> lessons) {
  /** A link to another file of the course, by a relative path. */
  public record Link(String label, String path) {}

  /**
   * A lesson on the front page.
   *
   * @param pages a row for each ISA: the lesson's own page, and then its comparisons
   */
  public record Item(int number, String title, String question, List<List<Link>> pages) {}

  /** A source file that is shown whole, where a trace quotes only the lines near its events. */
  public record Source(String file, String text) {}

  /**
   * An answer that a student may give.
   *
   * @param reason why it is wrong; empty for the right one
   */
  public record Choice(String text, boolean right, String reason) {}

  /**
   * What a lesson says about a comparison.
   *
   * @param wrong whether the second run is
   * @param verdict one sentence on which run is right
   */
  public record Contrast(boolean wrong, String verdict, String text) {}

  /**
   * What a lesson adds to a page.
   *
   * @param proofs the steps that show the answer
   * @param detail the level at which the page opens: exceptions, records or slots
   * @param contrast present on a comparison
   * @param views the lesson's own page, and then its comparisons
   * @param view the place of this page among them
   */
  public record Chapter(
      int number,
      String title,
      String text,
      String question,
      List<Choice> choices,
      String answer,
      List<Link> proofs,
      String detail,
      @Nullable Contrast contrast,
      Source source,
      List<Link> views,
      int view,
      Link contents,
      @Nullable Link previous,
      @Nullable Link next) {}

  public void write(Path file) {
    new OutputFile(file, OutputKind.COURSE)
        .write(out -> out.write(Template.fill("course.html", this).getBytes(UTF_8)));
  }
}
