package dev.stowaway.simulator.explain;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.lessons.Lesson;
import dev.stowaway.programs.lessons.Lessons;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Targets;
import dev.stowaway.support.file.OutputFile;
import dev.stowaway.support.file.OutputKind;
import dev.stowaway.traces.page.Course;
import dev.stowaway.traces.page.Course.Link;
import dev.stowaway.traces.page.Page;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The course as a static site: a front page, and for each lesson and ISA one page of its own and
 * one beside each scheme that it is compared with.
 */
public final class CourseSite {
  public static final String FRONT_PAGE = "index.html";

  private CourseSite() {}

  /**
   * Runs every lesson and checks every file before it writes any, so that a failure leaves an old
   * site whole.
   *
   * @return how many pages there are
   */
  public static int write(Path folder, List<Isa> isas) {
    if (isas.contains(Isa.CORTEX_M)) {
      throw new StowawayException(
          "only the lesson tasks is built for cortex-m, and every course has it; use arm, which has the same exception ABI");
    }
    Map<String, Page> pages = new LinkedHashMap<>();
    List<Course.Item> items = new ArrayList<>();
    for (Lesson lesson : Lessons.all()) {
      List<Isa> shown = shownOn(lesson, isas);
      shown.forEach(isa -> addPages(lesson, isa, isas, pages));
      List<List<Link>> links =
          shown.stream().map(isa -> views(lesson, isa, "Step through on " + isa)).toList();
      items.add(new Course.Item(lesson.number(), lesson.title(), lesson.question(), links));
    }
    OutputFile.makeFolder(folder);
    new OutputFile(folder.resolve(FRONT_PAGE), OutputKind.COURSE).requireReplaceable();
    for (String name : pages.keySet()) {
      new OutputFile(folder.resolve(name), OutputKind.PAGE).requireReplaceable();
    }
    pages.forEach((name, page) -> page.write(folder.resolve(name)));
    new Course(items).write(folder.resolve(FRONT_PAGE));
    return pages.size() + 1;
  }

  /** A lesson that is built for none of the site's ISAs is shown on its own. */
  private static List<Isa> shownOn(Lesson lesson, List<Isa> site) {
    List<Isa> built = lesson.targets().stream().map(Targets::isaOf).toList();
    List<Isa> both = site.stream().filter(built::contains).toList();
    return both.isEmpty() ? built.subList(0, 1) : both;
  }

  private static void addPages(Lesson lesson, Isa isa, List<Isa> site, Map<String, Page> pages) {
    Program program =
        Program.locate(Program.LESSON + lesson.name(), Optional.of(isa), Optional.empty());
    Explainer explainer = Explainer.of(program);
    RunSpec spec = RunSpec.of(program.binary());
    List<Link> views = views(lesson, isa, "Lesson");
    Page own = explainer.page(spec);
    List<Link> proofs =
        lesson.proofs().stream().map(proof -> proof(lesson, isa, own, proof)).toList();
    for (int view = 0; view < views.size(); view++) {
      Page page = own;
      Course.Contrast contrast = null;
      if (view > 0) {
        Lesson.Contrast rival = lesson.contrasts().get(view - 1);
        LessonVerdict verdict = new LessonVerdict(lesson, rival);
        RunSpec other = spec.withScheme(SchemeChoice.builtin(rival.scheme(), Map.of()));
        page = explainer.comparison(spec, other, verdict);
        contrast = verdict.contrast();
      }
      Course.Chapter chapter =
          new Course.Chapter(
              lesson.number(),
              lesson.title(),
              lesson.text(),
              lesson.question(),
              lesson.choices().stream()
                  .map(choice -> new Course.Choice(choice.text(), choice.right(), choice.reason()))
                  .toList(),
              lesson.answer(),
              proofs,
              lesson.detail(),
              contrast,
              new Course.Source(lesson.sourceName(), lesson.source()),
              views,
              view,
              new Link("Contents", FRONT_PAGE),
              view > 0 ? views.get(view - 1) : linkTo(lesson.number() - 1, isa, site),
              view + 1 < views.size()
                  ? views.get(view + 1)
                  : linkTo(lesson.number() + 1, isa, site));
      pages.put(views.get(view).path(), page.inCourse(chapter));
    }
  }

  private static Link proof(Lesson lesson, Isa isa, Page page, Lesson.Proof proof) {
    if (proof.kind().equals("parting")) {
      return new Link(
          "where " + proof.words() + " goes wrong",
          file(lesson, isa, "-vs-" + proof.words()) + "#step=parting");
    }
    long step =
        page.stepTelling(proof.kind(), proof.words())
            .orElseThrow(() -> new IllegalStateException(lesson + " has no step for " + proof));
    return new Link("step " + step, "#step=" + step);
  }

  private static List<Link> views(Lesson lesson, Isa isa, String ownLabel) {
    List<Link> views = new ArrayList<>(List.of(new Link(ownLabel, file(lesson, isa, ""))));
    for (String rival : lesson.comparisonSchemes()) {
      views.add(new Link("vs " + rival, file(lesson, isa, "-vs-" + rival)));
    }
    return views;
  }

  private static @Nullable Link linkTo(int number, Isa isa, List<Isa> site) {
    return Lessons.all().stream()
        .filter(lesson -> lesson.number() == number)
        .map(
            lesson -> {
              List<Isa> shown = shownOn(lesson, site);
              return new Link(
                  lesson.title(), file(lesson, shown.contains(isa) ? isa : shown.get(0), ""));
            })
        .findFirst()
        .orElse(null);
  }

  private static String file(Lesson lesson, Isa isa, String view) {
    return String.format(
        Locale.ROOT, "%02d-%s%s.%s.html", lesson.number(), lesson.name(), view, isa);
  }
}
