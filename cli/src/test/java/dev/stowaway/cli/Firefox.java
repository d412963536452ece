package dev.stowaway.cli;

import dev.stowaway.programs.host.Tool;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.openqa.selenium.ImmutableCapabilities;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.bidi.browsingcontext.BrowsingContext;
import org.openqa.selenium.bidi.module.LogInspector;
import org.openqa.selenium.remote.Augmenter;
import org.openqa.selenium.remote.RemoteWebDriver;

/**
 * The installed Firefox, headless. Its window cannot be as narrow as a phone, but a viewport can.
 */
final class Firefox extends Browser {
  private final Process server;
  private final BrowsingContext tab;
  private final List<String> messages = new CopyOnWriteArrayList<>();

  private Firefox(Process server, RemoteWebDriver driver) {
    super(driver);
    this.server = server;
    WebDriver withEvents = new Augmenter().augment(driver);
    tab = new BrowsingContext(withEvents, driver.getWindowHandle());
    LogInspector log = new LogInspector(withEvents);
    log.onConsoleEntry(entry -> messages.add(entry.getText()));
    log.onJavaScriptException(entry -> messages.add(entry.getText()));
    resize(WIDTH, HEIGHT);
  }

  static Firefox start(String geckodriver) throws IOException {
    String binary = new Tool(List.of("firefox-esr", "firefox"), "firefox-esr").require().toString();
    Process server =
        new ProcessBuilder(geckodriver, "--port=0", "--websocket-port=0")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      BufferedReader log = server.inputReader();
      String address = log.readLine().replaceFirst(".*Listening on ", "http://");
      CompletableFuture.runAsync(() -> log.lines().forEach(line -> {}));
      Map<String, Object> wanted =
          Map.of(
              "webSocketUrl",
              true,
              "moz:firefoxOptions",
              Map.of("binary", binary, "args", List.of("-headless")));
      return new Firefox(
          server,
          new RemoteWebDriver(
              URI.create(address).toURL(), new ImmutableCapabilities(wanted), false));
    } catch (IOException | RuntimeException e) {
      server.destroy();
      throw e;
    }
  }

  @Override
  void resize(int width, int height) {
    tab.setViewport(width, height);
  }

  @Override
  List<String> consoleMessages() {
    List<String> since = List.copyOf(messages);
    messages.clear();
    return since;
  }

  @Override
  public void close() {
    try {
      super.close();
    } finally {
      server.destroy();
    }
  }
}
