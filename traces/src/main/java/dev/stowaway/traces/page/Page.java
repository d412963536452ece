package dev.stowaway.traces.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.Limits;
import dev.stowaway.support.file.OutputFile;
import dev.stowaway.support.file.OutputKind;
import dev.stowaway.traces.format.TraceReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The step-through page of one trace, or of two side by side: a single file that works offline.
 * Java works out what each step looks like, and the page's scripts only draw it.
 */
public final class Page {
  /** What the scripts are given. A page of one run has no comparison. */
  private record Data(
      List<RunModel> runs,
      @Nullable Comparison comparison,
      List<String> notices,
      Course.@Nullable Chapter chapter,
      long opening) {}

  private final Data data;

  private Page(Data data) {
    this.data = data;
  }

  public static Page of(Path trace, EventRange range, Limits limits) {
    RunModel run = read(trace, range, limits);
    return new Page(new Data(List.of(run), null, run.notices(), null, 0));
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
    return new Page(new Data(List.of(a, b), comparer.between(a, b), notices, null, 0));
  }

  /** The same page with a sentence at its top, such as why it was written. */
  public Page withNotice(String notice) {
    List<String> notices = new ArrayList<>(data.notices());
    notices.add(0, notice);
    return new Page(
        new Data(data.runs(), data.comparison(), notices, data.chapter(), data.opening()));
  }

  /** The same page with a lesson's text, and links to the rest of its course. */
  public Page inCourse(Course.Chapter chapter) {
    return new Page(
        new Data(data.runs(), data.comparison(), data.notices(), chapter, data.opening()));
  }

  /** The same page, which shows this step of its first run unless the URL names another. */
  public Page openingAt(long step) {
    return new Page(new Data(data.runs(), data.comparison(), data.notices(), data.chapter(), step));
  }

  /** The sentences at the top of the page, which say among other things what was left out. */
  public List<String> notices() {
    return List.copyOf(data.notices());
  }

  /** Replaces a file, all or nothing. */
  public void write(Path file) {
    new OutputFile(file, OutputKind.PAGE)
        .write(out -> out.write(Template.fill("page.html", data).getBytes(UTF_8)));
  }

  private static RunModel read(Path file, EventRange range, Limits limits) {
    try (TraceReader trace = TraceReader.open(file, limits)) {
      return new RunModelBuilder(trace, range).make();
    }
  }
}
