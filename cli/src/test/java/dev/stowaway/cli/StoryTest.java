package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.Keys;

/** What a page and {@code replay} tell of a user's own program, which is built at -O2. */
class StoryTest extends BrowserTest {
  private final Path trace = folder.resolve("trace.jsonl");

  @Test
  void eachExceptionHasItsMessageHandlersDestructorsAndEnd() throws IOException {
    open("config_parser.cpp", "arm64,gcc");
    assertThat(atEachStop(".kind")).contains("stash").doesNotContain("slot test");

    atEachWidth(
        () -> {
          assertThat(browser.shown(".story .message"))
              .containsExactly("\"stoi\"", "\"bad value for workers\"");
          assertThat(story(1))
              .containsSubsequence(
                  "Thrown by std::stoi",
                  "parse_int(std::string const&). config_parser.cpp:35",
                  "Passes over catch (std::out_of_range)",
                  "not the thrown type",
                  ":45",
                  "Matches catch (std::logic_error)",
                  ":47",
                  "Wrapped in exception #2",
                  "Destroyed with its last exception_ptr");
          assertThat(story(2))
              .containsSubsequence(
                  "Wraps exception #1",
                  "Passes over catch (IoError) in load",
                  ":64",
                  "Passes over catch (std::bad_alloc) in main",
                  ":74",
                  "Matches catch (std::runtime_error) in main",
                  "by way of ConfigError",
                  ":76",
                  "Runs std::vector<std::string>::~vector() in parse_line",
                  "Runs std::vector<Entry>::~vector() in parse_config",
                  "Runs SectionGuard::~SectionGuard() in parse_config",
                  "Runs std::string::~string() in load",
                  "Caught in main",
                  "Destroyed");
          browser.click(".story:nth-of-type(2) .throw button");
          assertThat(browser.text(".source-panel .current")).contains("48", "throw_with_nested");
          assertThat(browser.text("main")).doesNotContain("basic_string", ".isra");
          browser.click(".story:nth-of-type(2) .pass button");
          assertThat(browser.text(".focus .verdict"))
              .contains("match")
              .doesNotContain("no handler");
        });
    browser.press("l");
    assertThat(atEachStop(".kind")).contains("slot test");
    assertThat(replay())
        .containsSubsequence(
            "\"bad value for workers\"",
            "passes over catch (IoError)",
            "SectionGuard::~SectionGuard() runs");
  }

  @Test
  void readingAMessageLeavesTheObjectAloneAndAnInlinedLambdaOwnsNoOuterCatch() throws IOException {
    open("retry.cpp", "x86-64,gcc");
    browser.press(Keys.END);

    assertThat(browser.text(".story .message")).isEqualTo("\"no such row\"");
    assertThat(browser.text(".output")).isEqualTo("0".repeat(20) + " no such row\n");
    assertThat(browser.texts(".story .cleanup"))
        .hasSize(20)
        .allMatch(line -> line.contains("~Connection() in find(int)"));
    assertThat(story(1))
        .containsSubsequence(
            "Passes over catch (Tag) in retry",
            "a private or protected base",
            "retry.cpp:18",
            "Matches catch (Error) in retry",
            "retry.cpp:20",
            "Rethrown by retry",
            "retry.cpp:21",
            "Matches catch (Error) in main",
            "retry.cpp:34");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          destructor_throws.cpp | arm64,gcc | 13 | noexcept | ~Transaction() threw exception #2 (std::runtime_error) while the stack was being unwound for exception #1
          through_noexcept.cpp | x86-64,clang | 8 | catch (...) | may not leave total(std::vector<int> const&, int), which is noexcept
          noexcept_with_try.cpp | arm64,gcc | 10 | no frame has | may not leave close_file(int), which is noexcept
          inlined_at.cpp | arm,gcc | 6 | no frame has | may not leave pick(std::vector<int> const&, int), which is noexcept
          handler_optimised_away.cpp | arm64,gcc | 18 | noexcept | The compiler has removed the catch at handler_optimised_away.cpp:30
          """)
  void terminateHasItsTrueReasonAndLine(
      String program, String build, String line, String untrue, String reason) throws IOException {
    open(program, build);
    assertThat(atEachStop(".sentence, .verdict"))
        .noneMatch(text -> text.contains(untrue))
        .last()
        .asString()
        .contains(reason);

    atEachWidth(
        () -> {
          browser.press(Keys.HOME, "x");
          assertThat(browser.shown(".sentence, .ending"))
              .hasSize(2)
              .allMatch(text -> text.contains(reason));
          assertThat(browser.shown(".source-panel .current .number")).containsExactly(line);
        });
    assertThat(replay().lines()).last().asString().contains(reason);
  }

  @Test
  void anExceptionAtAReusedAddressHasANumberOfItsOwn() throws IOException {
    open("reused_address.cpp", "arm64,gcc");
    atEachWidth(
        () ->
            assertThat(browser.shown(".story summary"))
                .containsExactly(
                    "#1 std::runtime_error\"disk full\"",
                    "#2 std::runtime_error\"timeout\"",
                    "#3 std::runtime_error\"cancelled\""));
  }

  @Test
  void anExceptionCanBeFollowedToTheGetOfAnotherThread() throws IOException {
    open("futures.cpp", "arm64,gcc");
    browser.click(".story .follow");
    String message = browser.texts(".story .message").get(0);

    assertThat(atEachStop(".phase, .sentence"))
        .allMatch(text -> !text.contains("#2") && !text.contains("#3"))
        .filteredOn(text -> text.contains(message))
        .satisfiesExactly(
            text -> assertThat(text).contains("fetch(int) throws").doesNotStartWith("thread 1"),
            text ->
                assertThat(text)
                    .startsWith("thread 1")
                    .contains("std::future<int>::get()", "rethrows"));
    atEachWidth(
        () -> {
          browser.press(Keys.HOME, "t");
          assertThat(browser.text(".source-panel .current")).contains("jobs[id].get()");
          assertThat(browser.shown("#timeline .names div"))
              .containsExactly("thread 1", "thread 2", "thread 3", "thread 4", "thread 5");
        });
  }

  @Test
  void aSuspendedFiberIsInSwapcontextAndEachHasItsOwnTrack() throws IOException {
    assertThat(Invocation.of("run", "--trace", trace, "lesson:fibers").status()).isZero();
    explain("", trace);
    // The scheduler runs each of the two fibers twice.
    assertThat(atEachStop(".kind")).filteredOn("fiber switch"::equals).hasSize(8);

    atEachWidth(
        () -> {
          browser.press(Keys.HOME, "t", "t");
          assertThat(browser.shown(".stack h3"))
              .anyMatch(title -> title.startsWith("Fiber 1 suspended"));
          assertThat(browser.shown(".halt"))
              .contains("in swapcontext, called from work(int), fibers.cpp:17");
          assertThat(browser.shown("#timeline .names div"))
              .containsExactly("thread 1", "fiber 1", "fiber 2");
        });
    Path export = folder.resolve("fibers.json");
    Invocation.of("export", trace, "-o", export);
    assertThat(new ObjectMapper().readTree(export.toFile()).get("traceEvents"))
        .filteredOn(event -> event.path("name").asText().equals("thread_name"))
        .extracting(event -> event.at("/args/name").asText())
        .containsExactly("thread 1", "fiber 1", "fiber 2");
  }

  private void open(String program, String build) {
    Invocation.of(
        "run", "--trace", trace, "--build", build + ",O2,static", PROGRAMS.resolve(program));
    explain("", trace);
    assertThat(browser.text("h1")).isEqualTo(program);
    assertThat(browser.text("#facts")).startsWith(build.split(",")[0] + " ");
  }

  private static String story(int exception) {
    return String.join("\n", browser.shown(".story:nth-of-type(" + exception + ") li"));
  }

  private String replay() {
    return Invocation.of("replay", trace).out();
  }
}
