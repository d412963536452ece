package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The site that {@code lessons} writes, as a student goes through it. */
class CourseTest extends BrowserTest {
  private static final String BACKGROUND = "return getComputedStyle(document.body).backgroundColor";

  private static Path course;

  @BeforeAll
  static void write() {
    course = folder.resolve("course");
    assertThat(Invocation.of("lessons", "-o", course).status()).isZero();
  }

  @Test
  void aWrongChoiceHasItsOwnReasonAndTheRightOneIsRemembered() throws IOException {
    open("05-stash", "");
    assertThat(browser.text("#question"))
        .contains("what is in the return-address slot of try_update?");
    assertThat(browser.text(".source-panel")).contains("struct Error {", "back in main");
    assertThat(browser.shown(".proof, .reason p, #question details p")).isEmpty();
    for (int wrong : List.of(1, 2, 4)) {
      browser.click(".choices li:nth-child(" + wrong + ") button");
    }
    atEachWidth(
        () -> {
          assertThat(browser.shown(".wrong .reason")).hasSize(3).doesNotHaveDuplicates();
          assertThat(browser.shown("#question details p")).isEmpty();
          browser.press(Keys.HOME);
          browser.click(".proof a");
          assertThat(browser.text(".sentence")).contains("The slot of try_update()");
        });
    browser.click(".choices li:nth-child(3) button");
    assertThat(browser.shown(".right .reason")).containsExactly("✓ Right.");
    assertThat(browser.shown("#question details p")).isNotEmpty();

    Object before = browser.run(BACKGROUND);
    browser.click("#theme");
    Object chosen = browser.run(BACKGROUND);
    browser.click("#course a[href^='index.html']");
    assertThat(browser.run(BACKGROUND)).isEqualTo(chosen).isNotEqualTo(before);
    atEachWidth(
        () ->
            assertThat(browser.shown("h2:has(.progress)")).containsExactly("The stash✓ answered"));
    browser.click("h2:has(.progress) a");
    assertThat(browser.shown(".reason p")).hasSize(4);
  }

  /** The full matrix looks at every stop, at each width. */
  @Test
  void nextLeadsThroughEveryPageAndEachFitsAPhone() throws IOException {
    boolean full = "full".equals(System.getProperty("stowaway.matrix"));
    List<String> visited = new ArrayList<>(List.of("index.html"));
    use(PHONE);
    open("01-first-throw", "");
    while (true) {
      String name = (String) browser.run("return location.pathname.split('/').at(-1)");
      visited.add(name);
      browser.run(
          "(document.getElementById('divergence') ?? document.getElementById('next-stash')).click()");
      assertThat(browser.layoutFaults()).as(name).isEmpty();
      if (full) {
        atEachWidth(() -> assertThat(browser.layoutFaults("first", "forward")).as(name).isEmpty());
        use(PHONE);
      }
      if (browser.texts("#next").isEmpty()) {
        break;
      }
      browser.click("#next");
    }
    try (Stream<Path> files = Files.list(course)) {
      assertThat(files.map(file -> file.getFileName().toString()))
          .containsExactlyInAnyOrderElementsOf(visited);
    }
  }

  @Test
  void aComparisonSaysWhichRunIsWrongAndWhatItsSchemeIs() throws IOException {
    open("08-tail-call-vs-ra-slot-literal", "#step=end");
    atEachWidth(
        () -> {
          assertThat(browser.shown(".judgement"))
              .containsExactly(
                  "A is right, and B is wrong: under ra-slot-literal the program crashes with SIGSEGV.");
          assertThat(browser.shown(".scheme").get(1))
              .startsWith("B ra-slot-literal: keeps")
              .contains("no repairs");
          assertThat(browser.shown(".kind")).containsExactly("end", "crash");
        });

    open("09-threads-vs-global", "#step=parting");
    atEachWidth(() -> assertThat(browser.shown(".agreement").get(0)).contains("In thread 1,"));
    browser.press(Keys.END);
    assertThat(browser.texts(".output").get(1))
        .startsWith("thread 1 rethrew the error of thread 2");

    open("11-hiding-places-vs-saved-register", "#step=parting");
    assertThat(browser.texts(".sentence").get(1))
        .startsWith("saves_no_register() has saved no register");
    assertThat(browser.text(".judgement")).contains("B is wrong");

    open("05-stash-vs-tls", "");
    assertThat(browser.text(".judgement")).startsWith("Both runs are right");
  }

  @Test
  void anEarlyLessonHidesTheRecordsAndItsEndShowsAllOutputAndAWayOn() throws IOException {
    open("03-destructors", "");
    assertThat(atEachStop(".kind"))
        .contains("landing")
        .doesNotContain("slot test", "stash", "restore");
    atEachWidth(
        () -> {
          assertThat(browser.text(".output"))
              .contains("destroy c, 1 in flight", "destroy e, 0 in flight");
          assertThat(
                  browser.run(
                      "const e = document.querySelector('.output'); return e.scrollHeight - e.clientHeight"))
              .isEqualTo(0L);
          assertThat(browser.texts(".frame")).isEmpty();
          assertThat(browser.shown(".ways a")).containsExactly("Next: vs tls ›");
        });

    open("02-two-phases", "#detail=records");
    assertThat(atEachStop(".kind, .phase"))
        .filteredOn(badge -> badge.startsWith("stash"))
        .containsExactly(
            "stash | phase 2: cleanup", "stash | phase 2: cleanup", "stash | terminating");
  }

  private static void open(String lesson, String fragment) {
    browser.open(course.resolve(lesson + ".arm64.html"), fragment);
  }
}
