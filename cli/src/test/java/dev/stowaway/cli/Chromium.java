package dev.stowaway.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stowaway.programs.host.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;

/** The installed Chromium, headless. */
final class Chromium extends Browser {
  /** It warns that it lacks bindings for this version's DevTools, which are not used. */
  private static final Logger SELENIUM = Logger.getLogger("org.openqa.selenium");

  private final ChromeDriver driver;

  private Chromium(ChromeDriver driver) {
    super(driver);
    this.driver = driver;
    resize(WIDTH, HEIGHT);
    driver.get("about:blank");
    // What the browser's own start page did is no concern of the tests.
    driver.manage().logs().get(LogType.PERFORMANCE);
    consoleMessages();
  }

  static Chromium start() {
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
                "--disable-sync");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox"); // Chromium refuses to start as root with it.
    }
    LoggingPreferences logs = new LoggingPreferences();
    logs.enable(LogType.BROWSER, Level.ALL);
    logs.enable(LogType.PERFORMANCE, Level.ALL);
    options.setCapability(ChromeOptions.LOGGING_PREFS, logs);
    Path chromedriver = new Tool(List.of("chromedriver"), "chromium-driver").require();
    return new Chromium(
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(chromedriver.toFile()).build(),
            options));
  }

  @Override
  void resize(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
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

  @Override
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
}
