package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Tests of pages, which share one browser: Chromium, or Firefox under scripts/test-firefox. */
abstract class BrowserTest {
  static final Path PROGRAMS = Path.of("src/test/resources/dev/stowaway/cli/pages");

  record Screen(int width, int height) {}

  static final Screen PHONE = new Screen(390, 844);
  private static final Screen TABLET = new Screen(1024, 768);
  private static final Screen LAPTOP = new Screen(Browser.WIDTH, Browser.HEIGHT);
  private static Screen screen = LAPTOP;

  @TempDir static Path folder;
  static Browser browser;
  private static int pages;

  Path page = newPage();

  /** Surefire gives each class a JUnit run of its own, so the browser lasts as long as the JVM. */
  @BeforeAll
  static void startBrowser() throws IOException {
    if (browser == null) {
      String geckodriver = System.getProperty("stowaway.geckodriver", "");
      browser = geckodriver.isEmpty() ? Chromium.start() : Firefox.start(geckodriver);
      Runtime.getRuntime().addShutdownHook(new Thread(browser::close));
    }
  }

  @AfterEach
  void noPageLogsAnErrorOrAsksForAnythingElse() throws IOException {
    use(LAPTOP);
    assertThat(browser.consoleMessages()).isEmpty();
    // Firefox does not report requests for files.
    if (browser instanceof Chromium chromium) {
      assertThat(chromium.requests())
          .filteredOn(url -> !url.startsWith("data:") && !url.equals("about:blank"))
          .isNotEmpty()
          .allMatch(url -> url.startsWith(folder.toUri().toString()) && url.endsWith(".html"));
    }
  }

  interface Check {
    void run() throws IOException;
  }

  /** After each check, nothing may overlap, be cut off or scroll sideways. */
  static void atEachWidth(Check check) throws IOException {
    for (Screen each : List.of(PHONE, TABLET, LAPTOP)) {
      use(each);
      check.run();
      assertThat(browser.layoutFaults()).as("at %s", each).isEmpty();
    }
  }

  /** The page learns of its new size in its next frame. */
  static void use(Screen wanted) {
    if (!wanted.equals(screen)) {
      screen = wanted;
      browser.resize(wanted.width(), wanted.height());
      assertThat(
              browser.run(
                  "return new Promise(done => requestAnimationFrame(() => done(innerWidth)))"))
          .isEqualTo((long) wanted.width());
    }
  }

  void explain(String fragment, Object... arguments) {
    page = newPage();
    Invocation run =
        Invocation.of(
            Stream.concat(Stream.of("explain", "-o", page), Stream.of(arguments)).toArray());
    assertThat(run.status()).as(run.err()).isZero();
    browser.open(page, fragment);
  }

  /** The text of some elements at each stop, from the first to the last. */
  static List<String> atEachStop(String selector) {
    return browser.list(
        """
        const text = () => [...document.querySelectorAll(arguments[0])].map(e => e.textContent).join(' | ');
        const forward = document.getElementById('forward');
        document.getElementById('first').click();
        const seen = [text()];
        while (forward.ariaDisabled === 'false') {
          forward.click();
          seen.push(text());
        }
        return seen;
        """,
        selector);
  }

  private static Path newPage() {
    return folder.resolve("page" + ++pages + ".html");
  }
}
