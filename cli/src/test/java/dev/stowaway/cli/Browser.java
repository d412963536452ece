package dev.stowaway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.remote.RemoteWebDriver;

/** A headless browser. Its window starts at 1280 by 720. */
abstract class Browser implements AutoCloseable {
  static final int WIDTH = 1280;
  static final int HEIGHT = 720;

  private final RemoteWebDriver driver;

  Browser(RemoteWebDriver driver) {
    this.driver = driver;
  }

  abstract void resize(int width, int height);

  /** What pages have logged or thrown since the last call. */
  abstract List<String> consoleMessages();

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
    WebElement element = driver.findElement(By.cssSelector(selector));
    // At the window's edge it could lie behind the controls.
    run("arguments[0].scrollIntoView({block: 'center'})", element);
    element.click();
  }

  Object run(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  /** The texts of those elements that are drawn. */
  List<String> shown(String selector) {
    return list(
        "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.textContent)",
        selector);
  }

  /** The value of a script that returns an array. */
  List<String> list(String script, Object... arguments) {
    return ((List<?>) run(script, arguments)).stream().map(String::valueOf).toList();
  }

  /** The text of each element that a selector finds. */
  List<String> texts(String selector) {
    return list(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector);
  }

  String text(String selector) {
    return String.join("\n", texts(selector));
  }

  /** The URL's fragment, once the page has had twice its URL_DELAY_MS to write it. */
  String fragment() {
    return (String) run("return new Promise(done => setTimeout(() => done(location.hash), 250))");
  }

  /** What overlaps or is cut off, here and wherever each button leads until it is disabled. */
  List<String> layoutFaults(String... buttons) throws IOException {
    try (InputStream script = Browser.class.getResourceAsStream("layout-faults.js")) {
      return list(
          new String(script.readAllBytes(), UTF_8)
              + """
              const faults = new Set(layoutFaults());
              for (const button of arguments[0].map(id => document.getElementById(id))) {
                while (button.ariaDisabled === 'false') {
                  button.click();
                  layoutFaults().forEach(fault => faults.add(fault));
                }
              }
              return [...faults];
              """,
          List.of(buttons));
    }
  }

  @Override
  public void close() {
    driver.quit();
  }
}
