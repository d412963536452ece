package dev.stowaway.traces.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.Limits;
import dev.stowaway.support.file.OutputFile;
import dev.stowaway.support.file.OutputKind;
import dev.stowaway.traces.format.TraceReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The step-through page of one trace, or of two side by side: a single file that works offline.
 * Java works out what each step looks like, and the page's scripts only draw it.
 */
public final class Page {
  /** For {@link #openingAt}: the step that tells the outcome. */
  public static final long END = Integer.MAX_VALUE;

  /**
   * The schedule of a run that {@code explore} has found to fail.
   *
   * @param command repeats the run
   * @param threads the columns of the interleaving
   */
  public record FailingSchedule(
      String token, String command, List<String> threads, List<Row> rows) {}

  /** What one thread did. */
  public record Row(String thread, String text) {}

  /** What the scripts are given. A page of one run has no comparison. */
  private record Data(
      List<RunModel> runs,
      @Nullable Comparison comparison,
      List<String> notices,
      List<String> schemes,
      Course.@Nullable Chapter chapter,
      @Nullable FailingSchedule schedule,
      long opening) {}

  private final List<RunModel> runs;
  private final @Nullable Comparison comparison;
  private final List<String> notices;
  private List<String> schemes = List.of();
  private Course.@Nullable Chapter chapter;
  private @Nullable FailingSchedule schedule;
  private long opening;

  private Page(List<RunModel> runs, @Nullable Comparison comparison, List<String> notices) {
    this.runs = runs;
    this.comparison = comparison;
    this.notices = new ArrayList<>(notices);
  }

  public static Page of(Path trace, EventRange range, Limits limits) {
    RunModel run = read(trace, range, limits);
    return new Page(List.of(run), null, run.notices());
  }

  /**
   * Two runs in step. The range counts the first run's events; if it is {@link EventRange#ALL} and
   * they are too many, the page keeps those around the point where the runs diverge.
   */
  public static Page comparing(Path first, Path second, EventRange range, Limits limits) {
    Comparer comparer = new Comparer(first, second, range, limits);
    RunModel a = read(first, comparer.rangeOfA(), limits);
    RunModel b = read(second, comparer.rangeOfB(), limits);
    List<String> notices = new ArrayList<>();
    a.notices().forEach(notice -> notices.add("A: " + notice));
    b.notices().forEach(notice -> notices.add("B: " + notice));
    return new Page(List.of(a, b), comparer.between(a, b), notices);
  }

  /** Adds a sentence at the top, such as why the page was written. */
  public Page withNotice(String notice) {
    notices.add(0, notice);
    return this;
  }

  /** Says what each of two runs' schemes is. An empty description is left out. */
  public Page withSchemes(String first, String second) {
    schemes = List.of(first, second);
    return this;
  }

  public Page withSchedule(FailingSchedule failing) {
    schedule = failing;
    return this;
  }

  /** Adds a lesson's text, and links to the rest of its course. */
  public Page inCourse(Course.Chapter lesson) {
    chapter = lesson;
    return this;
  }

  /** Shows this step of the first run, unless the URL names another. */
  public Page openingAt(long step) {
    opening = step;
    return this;
  }

  /** The number of the first run's first step of a kind whose sentence has some words. */
  public OptionalLong stepTelling(String kind, String words) {
    RunModel run = runs.get(0);
    return run.steps().stream()
        .filter(step -> step.kind().equals(kind))
        .filter(step -> run.sentences().get(step.sentence()).contains(words))
        .mapToLong(RunModel.StepState::number)
        .findFirst();
  }

  /** The sentences at the top of the page, which say among other things what was left out. */
  public List<String> notices() {
    return List.copyOf(notices);
  }

  /** Replaces a file, all or nothing. */
  public void write(Path file) {
    Data data = new Data(runs, comparison, notices, schemes, chapter, schedule, opening);
    new OutputFile(file, OutputKind.PAGE)
        .write(out -> out.write(Template.fill("page.html", data).getBytes(UTF_8)));
  }

  private static RunModel read(Path file, EventRange range, Limits limits) {
    try (TraceReader trace = TraceReader.open(file, limits)) {
      return new RunModelBuilder(trace, range).make();
    }
  }
}
