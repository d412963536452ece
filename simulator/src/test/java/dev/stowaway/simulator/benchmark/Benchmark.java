package dev.stowaway.simulator.benchmark;

import dev.stowaway.programs.toolchain.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Measures every speed goal, and writes the figures into the manual. Run by scripts/benchmark. */
public final class Benchmark {
  private static final Path PAGE = Path.of("docs/performance.md");
  private static final Path PLOT = Path.of("docs/images/throw-time.svg");
  private static final String BEGIN = "<!-- written by scripts/benchmark -->\n";
  private static final String END = "<!-- end of the benchmark's part -->";

  private Benchmark() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<Grid> grids = new ArrayList<>();
    List<List<Goal>> goals = new ArrayList<>();
    for (Target target : List.of(Target.ARM64, Target.X86_64)) {
      System.err.println("measuring " + target);
      Grid grid = Grid.measure(target);
      grids.add(grid);
      goals.add(
          Stream.concat(Ordinary.measure(target).stream(), Goals.measure(grid).stream()).toList());
    }

    StringBuilder text = new StringBuilder(machine());
    text.append("\n| Work | Goal | arm64 | x86-64 |\n|---|---|---|---|\n");
    for (int i = 0; i < goals.get(0).size(); i++) {
      Goal goal = goals.get(0).get(i);
      text.append(
          "| %s | %s | %s | %s |\n"
              .formatted(goal.work(), goal.wording(), goal.result(), goals.get(1).get(i).result()));
    }
    text.append("\n| Work | Goal | Measured |\n|---|---|---|\n");
    for (Goal goal : List.of(Goals.taskSwitches(), Goals.check())) {
      text.append("| %s | %s | %s |\n".formatted(goal.work(), goal.wording(), goal.result()));
    }
    text.append("\n![Time for a throw against depth](images/throw-time.svg)\n");
    text.append(Grid.table(grids.get(0), grids.get(1)));
    System.out.print(text);

    String page = Files.readString(PAGE);
    Files.writeString(
        PAGE,
        page.substring(0, page.indexOf(BEGIN)) + BEGIN + text + page.substring(page.indexOf(END)));
    Files.writeString(PLOT, Plot.of(grids));
  }

  private static String machine() throws IOException {
    String cpu =
        Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
            .filter(line -> line.startsWith("model name"))
            .map(line -> line.replaceFirst(".*: ", ""))
            .findFirst()
            .orElse(System.getProperty("os.arch"));
    return "Measured on %s, on %d cores of %s, with Java %s.\n"
        .formatted(
            LocalDate.now(),
            Runtime.getRuntime().availableProcessors(),
            cpu,
            System.getProperty("java.version"));
  }
}
