package dev.stowaway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stowaway.programs.host.Tool;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;

/** The installed Chromium, headless, with a window of 1366 by 768. */
final class Browser implements AutoCloseable {
  static final int WIDTH = 1366;
  static final int HEIGHT = 768;

  /** It warns that it lacks bindings for this version's DevTools, which are not used. */
  private static final Logger SELENIUM = Logger.getLogger("org.openqa.selenium");

  private final ChromeDriver driver;

  Browser(Path profile) {
    SELENIUM.setLevel(Level.SEVERE);
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(
                new Tool(List.of("chromium", "chromium-browser"), "chromium").require().toFile())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + profile);
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox"); // Chromium refuses to start as root with it.
    }
    LoggingPreferences logs = new LoggingPreferences();
    logs.enable(LogType.BROWSER, Level.ALL);
    logs.enable(LogType.PERFORMANCE, Level.ALL);
    options.setCapability(ChromeOptions.LOGGING_PREFS, logs);
    Path chromedriver = new Tool(List.of("chromedriver"), "chromium-driver").require();
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(chromedriver.toFile()).build(),
            options);
    resize(WIDTH, HEIGHT);
    driver.get("about:blank");
    // What the browser's own start page did is no concern of the tests.
    driver.manage().logs().get(LogType.PERFORMANCE);
    consoleMessages();
  }

  void resize(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  /** Loads a page afresh, even if only the fragment differs from the last. */
  void open(Path page, String fragment) {
    // Going by a blank page costs a new renderer process, so only the same page takes that way.
    if (String.valueOf(driver.getCurrentUrl()).startsWith(page.toUri().toString())) {
      driver.get("about:blank");
    }
    driver.get(page.toUri() + fragment);
  }

  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  void pressWithShift(String key) {
    new Actions(driver).keyDown(Keys.SHIFT).sendKeys(key).keyUp(Keys.SHIFT).perform();
  }

  void click(String selector) {
    driver.findElement(By.cssSelector(selector)).click();
  }

  Object run(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  /** The text of each element that a selector finds. */
  List<String> texts(String selector) {
    return strings(
        run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
            selector));
  }

  String text(String selector) {
    return String.join("\n", texts(selector));
  }

  /** The URL's fragment, once the page has had time to write it. */
  String fragment() {
    return (String)
        run("return new Promise(done => setTimeout(() => done(location.hash), 2 * URL_DELAY_MS))");
  }

  /** What overlaps or is cut off, here and wherever each button leads until it is disabled. */
  List<String> layoutFaults(String... buttons) throws IOException {
    try (InputStream script = Browser.class.getResourceAsStream("layout-faults.js")) {
      run(new String(script.readAllBytes(), UTF_8));
    }
    return strings(
        run(
            """
            const faults = new Set(layoutFaults());
            for (const button of arguments[0].map(id => document.getElementById(id))) {
              while (button.ariaDisabled === 'false') {
                button.click();
                layoutFaults().forEach(fault => faults.add(fault));
              }
            }
            return [...faults];
            """,
            List.of(buttons)));
  }

  /** The processor time that a page's main thread spends on an action, in milliseconds. */
  double processorTime(Runnable action) {
    driver.executeCdpCommand("Performance.enable", Map.of("timeDomain", "threadTicks"));
    action.run();
    JsonNode metrics =
        new ObjectMapper()
            .valueToTree(
                driver.executeCdpCommand("Performance.getMetrics", Map.of()).get("metrics"));
    driver.executeCdpCommand("Performance.disable", Map.of());
    return metrics
            .valueStream()
            .filter(metric -> metric.get("name").asText().equals("TaskDuration"))
            .findFirst()
            .orElseThrow()
            .get("value")
            .asDouble()
        * 1000;
  }

  /** What pages have logged or thrown since the last call. */
  List<String> consoleMessages() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  /** The URLs that have been asked for since the last call, the pages' own among them. */
  List<String> requests() throws IOException {
    ObjectMapper json = new ObjectMapper();
    List<String> urls = new ArrayList<>();
    for (LogEntry entry : driver.manage().logs().get(LogType.PERFORMANCE)) {
      JsonNode message = json.readTree(entry.getMessage()).get("message");
      if (message.get("method").asText().equals("Network.requestWillBeSent")) {
        urls.add(message.at("/params/request/url").asText());
      }
    }
    return urls;
  }

  @Override
  public void close() {
    driver.quit();
  }

  private static List<String> strings(Object list) {
    return ((List<?>) list).stream().map(String::valueOf).toList();
  }
}
