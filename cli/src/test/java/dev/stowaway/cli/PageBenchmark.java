package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Prints the figures in docs/performance.md. It runs only when it is named, as that page shows. */
class PageBenchmark {
  private static final int STEPS = 10_000;
  private static final int OPENINGS = 5;
  private static final int CLICKS = 100;

  private static final String PROGRAM =
      """
      #include <iostream>
      #include <stdexcept>
      struct Guard { ~Guard() { asm volatile(""); } };
      __attribute__((noinline)) void descend(int depth) {
        Guard guard;
        if (depth == 0) throw std::runtime_error("bottom");
        descend(depth - 1);
      }
      int main() {
        for (int i = 0; i < 400; i++) {
          try { descend(i % 12); } catch (const std::exception& e) { std::cout << i << e.what() << std::endl; }
        }
      }
      """;

  /** From the start of navigation until the frame after the first one that shows the step. */
  private static final String OPENED =
      "return new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))";

  /** From a click until the new step is laid out, for so many steps in a row. */
  private static final String STEPPED =
      """
      return Array.from({length: arguments[0]}, () => {
        const start = performance.now();
        forward.click();
        document.body.getBoundingClientRect();
        return performance.now() - start;
      });
      """;

  @Test
  void tenThousandSteps(@TempDir Path folder) throws IOException {
    Path source = Files.writeString(folder.resolve("long.cpp"), PROGRAM);
    Path page = folder.resolve("page.html");
    try (Chromium browser = Chromium.start()) {
      for (List<String> schemes :
          List.of(List.of("--scheme=ra-slot"), List.of("--scheme=ra-slot", "--scheme=tls"))) {
        Invocation run =
            Invocation.of(
                Stream.concat(
                        Stream.of("explain", source, "--to", STEPS, "-o", page), schemes.stream())
                    .toArray());
        assertThat(run.err()).contains("Events " + (STEPS + 1) + " to ");
        List<Object> openings = new ArrayList<>();
        List<Double> openingWork = new ArrayList<>();
        for (int i = 0; i < OPENINGS; i++) {
          openingWork.add(
              browser.processorTime(
                  () -> {
                    browser.open(page, "#step=" + STEPS / 2);
                    openings.add(browser.run(OPENED));
                  }));
        }
        List<Object> steps = new ArrayList<>();
        double stepWork =
            browser.processorTime(() -> steps.addAll((List<?>) browser.run(STEPPED, CLICKS)));
        System.out.printf(
            "%s: %.1f MB%n  opens in %s; processor %s%n  steps in %s; processor %.0f ms (mean)%n",
            schemes,
            Files.size(page) / 1e6,
            summary(openings),
            summary(openingWork),
            summary(steps),
            stepWork / CLICKS);
      }
    }
  }

  private static String summary(List<?> times) {
    double[] sorted =
        times.stream().mapToDouble(time -> ((Number) time).doubleValue()).sorted().toArray();
    return "%.0f ms (median), %.0f ms (worst)"
        .formatted(sorted[sorted.length / 2], sorted[sorted.length - 1]);
  }
}
