package dev.stowaway.cli;

import static dev.stowaway.abi.Spelling.hex;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.LinkageKind;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

/** Stepping, the panels, and the pages that {@code check} and {@code explore} write. */
class PageTest extends BrowserTest {
  private final Path trace = folder.resolve("trace.jsonl");

  @Test
  void keysButtonsAndTheSliderStepBothWaysAndTheUrlFollows() {
    explain("", "lesson:stash");
    browser.press("l", Keys.RIGHT, Keys.RIGHT, Keys.RIGHT);
    String atFour = browser.text("#runs");
    assertThat(browser.fragment()).isEqualTo("#step=4&detail=slots");

    browser.click("#forward");
    assertThat(browser.text("#runs")).isNotEqualTo(atFour);
    browser.press(Keys.END);
    assertThat(browser.text(".sentence")).isEqualTo("The program exited with status 0.");
    assertThat(browser.text(".output")).isEqualTo("lock released\ncaught error 42\nback in main\n");

    browser.run("slider.value = 5; slider.dispatchEvent(new Event('input'))");
    assertThat(browser.text("#counter")).startsWith("Step 6 of ");
    browser.click("#back");
    browser.press(Keys.LEFT);
    assertThat(browser.text("#runs")).isEqualTo(atFour);
    assertThat(browser.fragment()).isEqualTo("#step=4&detail=slots");
  }

  @ParameterizedTest
  @ValueSource(strings = {"arm64", "x86-64", "arm"})
  void theSlotShowsWhatTheTraceSaysAtEachStashAndRestore(String isa) {
    List<Step> steps = record("--isa", isa, "lesson:stash");
    explain("", trace);
    int checked = 0;
    for (Step step : steps) {
      if (step.event() instanceof UnwindEvent.Stash stash) {
        browser.press("s");
        assertThat(shownIn(stash.slot())).isEqualTo(hex(stash.value()));
        assertThat(browser.text(".focus .displaced .value")).isEqualTo(hex(stash.displaced()));
        assertThat(browser.text(".focus .exception strong")).isEqualTo("#1 Error");
        assertThat(browser.text(".address-panel h2"))
            .contains(hex(stash.value()) + " is outside text");
      } else if (step.event() instanceof UnwindEvent.Restore restore) {
        browser.press("r");
        assertThat(shownIn(restore.slot())).isEqualTo(hex(restore.value()));
        assertThat(browser.text(".address-panel h2"))
            .contains(hex(restore.value()) + " is in text");
      } else {
        continue;
      }
      assertThat(browser.text("#counter")).startsWith("Step " + step.number() + " of ");
      checked++;
    }
    assertThat(checked).isEqualTo(4);
  }

  @Test
  void aUrlOpensInMidRunWithTheSourceAndTablesOfThatStep() {
    Step handler =
        record("lesson:stash").stream()
            .filter(step -> step.event() instanceof UnwindEvent.Landing e && e.selector() != 0)
            .findFirst()
            .orElseThrow();
    explain("#step=" + handler.number(), "lesson:stash");

    assertThat(browser.text(".focus .heading strong")).isEqualTo("try_update()");
    assertThat(browser.text(".source-panel .current")).contains("catch (const Error& error)");
    assertThat(browser.text(".instruction-panel .current")).contains("landing pad");
    assertThat(browser.text(".in-force .rule")).contains("catch (Error)", "slot");
    assertThat(browser.text(".output")).isEqualTo("lock released\n");

    browser.pressWithShift("t");
    assertThat(browser.text(".source-panel .current")).contains("throw Error{42};");
    assertThat(browser.text(".output")).isEmpty();
  }

  @Test
  void theKeyboardAloneOpensFoldsAndChoosesFramesAndTheme() {
    explain("#step=2", "lesson:stash");
    assertThat(browser.texts(".heading strong"))
        .containsExactly("main", "try_update()", "update()");

    browser.run("document.querySelector('.stacks').focus()");
    browser.press(Keys.TAB, Keys.ENTER);
    assertThat(browser.texts(".heading strong")).contains("_start");
    browser.run(
        "[...document.querySelectorAll('.heading')].find(e => e.innerText.startsWith('main')).focus()");
    browser.press(Keys.ENTER);
    assertThat(browser.text(".source-panel .current")).contains("try_update();");

    String background = "return getComputedStyle(document.body).backgroundColor";
    Object light = browser.run(background);
    browser.press("d");
    assertThat(browser.run(background)).isNotEqualTo(light);
  }

  @Test
  void twoSchemesPartWhereOneRethrowsTheOtherThreadsException() {
    explain("", "lesson:threads", "--scheme", "ra-slot", "--scheme", "global");
    browser.press("p");

    assertThat(browser.text("#divergence")).contains("here");
    List<String> sentences = browser.texts(".sentence");
    assertThat(sentences.get(0)).contains("rethrows exception #1");
    assertThat(sentences.get(1)).contains("rethrows exception #2");
    assertThat(browser.text(".outside .heading strong")).isEqualTo("Global data");

    browser.press(Keys.RIGHT, Keys.RIGHT, Keys.LEFT);
    String shown = browser.text("#runs");
    browser.open(page, browser.fragment());
    assertThat(browser.text("#runs")).isEqualTo(shown);
  }

  @Test
  void eachTaskHasItsOwnStackAndLane() {
    explain("", "lesson:tasks", "--scheme", "ra-slot", "--scheme", "global");
    browser.press("p");

    assertThat(browser.texts(".stack h3"))
        .hasSize(6)
        .filteredOn(title -> !title.contains("suspended"))
        .hasSize(2)
        .allMatch(title -> title.startsWith("Task 1"));
    assertThat(browser.texts("#timeline .names div")).contains("A task 0", "A task 2", "B task 1");
  }

  @Test
  void verdictsStayWithTheirFramesAndAFailedSearchHasNoCleanupPhase() {
    explain("", "lesson:destructors");
    browser.press("l", "s", "s", Keys.RIGHT, Keys.RIGHT, Keys.RIGHT, Keys.RIGHT);
    assertThat(browser.texts(".heading strong")).contains("Local::~Local()");
    assertThat(browser.texts(".frame:not(.focus) .verdict"))
        .singleElement()
        .asString()
        .contains("chosen");

    explain("#step=end", "lesson:two-phases");
    browser.pressWithShift("s");
    assertThat(browser.text(".phase")).doesNotContain("cleanup");
  }

  @Test
  void aBorrowedWordThatTheGuestOverwritesIsShownSo() {
    explain("", "lesson:hiding-places", "--scheme", "below-stack");
    browser.press("s");
    assertThat(browser.text(".outside .heading strong")).isEqualTo("Below the stack pointer");
    assertThat(browser.texts(".outside .box")).hasSize(1);
    assertThat(browser.text(".sentence"))
        .startsWith("The word borrowed for calls_a_function()")
        .doesNotContain("return address");

    String seen =
        "const seen = []; while (forward.ariaDisabled === 'false') { forward.click();"
            + " seen.push(document.querySelector('.stacks').textContent); } return seen.join()";
    assertThat((String) browser.run(seen)).contains("no longer a record");

    explain("#step=parting", "lesson:hiding-places", "--scheme=ra-slot", "--scheme=below-stack");
    assertThat(browser.texts(".sentence").get(1)).contains("finds no caught exception");
  }

  @Test
  void withoutDebugInformationOnlyTheSourceIsMissingAndStockRunsInStep() throws IOException {
    Path binary =
        new CompilerDriver()
            .compile(
                Corpus.named("cleanup_order"),
                Build.standard(Target.ARM64).withLinkage(LinkageKind.DYNAMIC));
    explain("", binary);
    browser.press("s");
    assertThat(browser.text(".source-panel")).contains("No line information");
    assertThat(browser.texts(".instruction-panel .current")).hasSize(1);
    assertThat(browser.texts(".swapped .record")).hasSize(1);
    assertThat(browser.layoutFaults("next-restore")).isEmpty();

    explain("", binary, "--scheme", "stock", "--scheme", "ra-slot");
    assertThat(browser.text(".agreement")).contains("behave alike");
    browser.press("t");
    assertThat(browser.texts(".kind")).containsExactly("throw", "throw");
    assertThat(browser.layoutFaults("next-stash", "last")).isEmpty();
  }

  @Test
  void markupFromTheGuestStaysText() throws IOException {
    String markup = "</script><img src=x onerror=alert(1)><!-- {{data}} $1 &amp;";
    Path source = folder.resolve("<i>é.cpp");
    Files.writeString(
        source,
        """
        #include <cstdio>
        void named() __asm__("\\"<marquee>f</marquee>\\"");
        __attribute__((noinline)) void named() { std::puts("MARKUP"); throw 1; }
        int main() { try { named(); } catch (int) { std::puts("\\u202e\\033[1m"); } }
        """
            .replace("MARKUP", markup));
    explain("", source, "--isa", "x86-64");
    browser.press("t");

    assertThat(browser.text(".source-panel .current")).contains(markup);
    assertThat(browser.text(".focus .heading strong")).startsWith("<marquee>f</marquee>");
    assertThat(browser.text("h1")).isEqualTo("<i>é.cpp");
    assertThat(browser.texts("img, marquee")).isEmpty();
    browser.press(Keys.END);
    assertThat(browser.text(".output")).isEqualTo(markup + "\n\\u{202e}\\u{1b}[1m\n");
    assertThat(browser.texts("img, marquee")).isEmpty();
  }

  @Test
  void aRangeStartsFromTheStateOfItsFirstEventAndSaysWhatIsLeftOut() {
    List<Step> steps = record("lesson:stash");
    long caught =
        steps.stream()
            .filter(step -> step.kind().equals("begin-catch"))
            .findFirst()
            .orElseThrow()
            .number();
    explain("#step=1", trace, "--from", caught, "--to", caught + 1);

    assertThat(browser.text("#notices"))
        .contains(
            "Events 1 to %s and %s to %s are left out"
                .formatted(caught - 1, caught + 2, steps.size()));
    assertThat(browser.text("#counter")).isEqualTo("Step " + caught + " of " + steps.size());
    assertThat(browser.text(".box .state")).isEqualTo("caught");
    assertThat(browser.text(".output")).isEqualTo("lock released\n");
  }

  @Test
  void aFailureInTheReportOfACheckComesBeforeThePlotsAndLeadsToTheViolation() throws IOException {
    Path report = folder.resolve("the report.html");
    Invocation check =
        Invocation.of(
            "check",
            "--scheme=ra-slot",
            "--scheme=global",
            "--isa=arm64",
            "--html",
            report,
            "lesson:threads");
    assertThat(check.status()).as(check.err()).isEqualTo(1);
    browser.open(report, "");
    atEachWidth(
        () -> assertThat(browser.shown("h2")).containsExactly("Verdicts", "Failures", "Costs"));
    browser.click("section a");

    assertThat(browser.texts(".side")).containsExactly("Ara-slot", "Bglobal");
    assertThat(browser.text("#notices")).contains("B fails the check at its step", "The runs part");
    assertThat(browser.texts(".sentence").get(1)).contains("rethrows exception #2");
  }

  @Test
  void thePageOfAFailingScheduleOpensAtTheViolationAndNamesIt() {
    explore(1, "--scheme=pthread-key", "corpus:threads_throw_and_rethrow");
    browser.open(page, "");

    String step = browser.text("#counter").split(" ")[1];
    assertThat(browser.text("#notices")).contains("fails at step " + step + ": no-leaked-key");
    assertThat(browser.text(".source-panel .current")).contains("throw");
  }

  @Test
  void thePageOfADeadlockOpensThereWithTheScheduleThatTheTerminalShows() throws IOException {
    String terminal = explore(1, PROGRAMS.resolve("deadlock.cpp"));
    browser.open(page, "");
    String token = browser.text(".token");

    atEachWidth(
        () -> {
          assertThat(browser.shown(".kind")).containsExactly("deadlock");
          assertThat(browser.shown(".halt"))
              .hasSize(2)
              .allMatch(at -> at.endsWith("deadlock.cpp:8"));
          assertThat(browser.text("#facts")).endsWith("schedule " + token);
          assertThat(terminal)
              .contains("token: " + token + "\n  " + browser.shown(".command").get(0) + "\n");
          assertThat(terminal).containsSubsequence(browser.shown(".interleaving td:not(:empty)"));
          assertThat(browser.shown(".interleaving .decisive")).hasSize(2);
        });

    byte[] older = Files.readAllBytes(page);
    assertThat(explore(0, "lesson:stash"))
        .contains(page + " is an older page, and was left as it is");
    assertThat(page).hasBinaryContent(older);
  }

  @Test
  void nothingOverlapsWithLongNamesDeepStacksAndThreads() throws IOException {
    Path source = folder.resolve("crowded.cpp");
    try (InputStream text = PageTest.class.getResourceAsStream("crowded.cpp")) {
      Files.copy(text, source);
    }
    explain("", source, "--isa", "x86-64");
    assertThat(browser.layoutFaults("forward")).isEmpty();

    // The check must be able to fail.
    browser.run("document.querySelector('.kind').style.fontSize = '90px'");
    assertThat(browser.layoutFaults()).anyMatch(fault -> fault.startsWith("sticks out"));
  }

  private String explore(int status, Object... arguments) {
    Invocation run =
        Invocation.of(
            Stream.concat(Stream.of("explore", "-o", page), Stream.of(arguments)).toArray());
    assertThat(run.status()).as(run.err()).isEqualTo(status);
    return run.out();
  }

  private List<Step> record(Object... arguments) {
    Invocation run =
        Invocation.of(
            Stream.concat(Stream.of("run", "--trace", trace), Stream.of(arguments)).toArray());
    assertThat(run.status()).as(run.err()).isZero();
    try (TraceReader reader = TraceReader.open(trace)) {
      return Stream.generate(reader::nextStep).takeWhile(step -> step != null).toList();
    }
  }

  private static String shownIn(long slot) {
    return browser.text(".slot[data-address='" + hex(slot) + "'] .value");
  }
}
