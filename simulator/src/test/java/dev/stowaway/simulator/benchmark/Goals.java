package dev.stowaway.simulator.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.benchmark.Grid.Cell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Measures each goal on one ISA. Where a goal covers several cells, the worst one counts. */
final class Goals {
  static final String TIMES = "%.2f×";
  private static final int STARTS = 15;
  private static final int CHECK_SECONDS = 124;

  /** The status of a check in which a scheme fails, as the rejected ones do. */
  private static final int FOUND_FAILURES = 1;

  private Goals() {}

  static List<Goal> measure(Grid grid) throws IOException, InterruptedException {
    Target target = grid.target();
    ToDoubleFunction<Cell> speedUp = cell -> cell.qemu() / cell.stowaway();
    ToDoubleFunction<Cell> slowDown = cell -> cell.stowaway() / cell.host();
    Predicate<Cell> deep = cell -> cell.depth() >= 15;
    Predicate<Cell> bare = cell -> cell.depth() == 50 && cell.percent() == 0;
    try (Worker worker = Grid.warmed(new Worker(Programs.underStowaway("throws", target)))) {
      return List.of(
          Goal.atLeast(
              "Depth 15 and more: speed against qemu-user",
              4,
              TIMES,
              over(grid, deep, speedUp).min().orElseThrow()),
          Goal.atMost(
              "Depth 15 and more: time against native",
              2,
              TIMES,
              over(grid, deep, slowDown).max().orElseThrow()),
          Goal.atMost(
              "Depth 15, with destructors: time against native",
              1.2,
              TIMES,
              over(grid, cell -> cell.depth() == 15 && cell.percent() > 0, slowDown)
                  .max()
                  .orElseThrow()),
          Goal.atMost(
              "Depth 50, no destructors: time against native",
              1,
              TIMES,
              over(grid, bare, slowDown).max().orElseThrow()),
          Goal.atLeast(
              "Depth 1: speed against qemu-user",
              2,
              TIMES,
              over(grid, cell -> cell.depth() == 1, speedUp).min().orElseThrow()),
          Goal.atMost(
              "Depth 1: time against native",
              2,
              TIMES,
              over(grid, cell -> cell.depth() == 1, slowDown).max().orElseThrow()),
          Goal.atMost(
              "Time per frame, depth 10,000 against 1,000",
              1.5,
              TIMES,
              Slope.ratio(worker.rounds('d', 10_000, 0), worker.rounds('d', 1000, 0)) / 10),
          Goal.atMost("Time per frame, 64 threads against 1", 1.5, TIMES, threads(worker)),
          Goal.atLeast("`explore`: runs a second", 600, "%.0f", explore(target)),
          Goal.atLeast("With `--trace`: events a second", 300_000, "%,.0f", events(target)),
          Goal.atMost("Start to exit, against a Java hello world", 8, "%.1f×", start(target)),
          Goal.atMost(
              "gdb: a step back after ten million instructions",
              1,
              "%.2f s",
              StepBack.seconds(target)),
          Goal.atMost("Ten million throws: peak resident", 300, "%.0f MB", resident(target)));
    }
  }

  /** The one goal of the Cortex-M board. */
  static Goal taskSwitches() throws IOException, InterruptedException {
    List<String> command = Programs.underStowaway("switches", Target.CORTEX_M);
    double many = Double.MAX_VALUE;
    double none = Double.MAX_VALUE;
    for (int i = 0; i < STARTS; i++) {
      many = Math.min(many, nanos(Stream.concat(command.stream(), Stream.of("10000")).toList()));
      none = Math.min(none, nanos(Stream.concat(command.stream(), Stream.of("0")).toList()));
    }
    return Goal.atMost(
        "10,000 task switches on Cortex-M: time beyond start-up", 5, "%.2f s", (many - none) / 1e9);
  }

  /** The first run may have to compile the corpus, so a slow one is repeated. */
  static Goal check() throws IOException, InterruptedException {
    List<String> command = List.of("./stowaway", "check");
    double seconds = nanos(command, FOUND_FAILURES) / 1e9;
    if (seconds > CHECK_SECONDS) {
      seconds = nanos(command, FOUND_FAILURES) / 1e9;
    }
    return Goal.atMost("The default `check`: wall time", CHECK_SECONDS, "%.0f s", seconds);
  }

  private static DoubleStream over(Grid grid, Predicate<Cell> which, ToDoubleFunction<Cell> what) {
    return grid.cells().stream().filter(which).mapToDouble(what);
  }

  private static double threads(Worker worker) {
    // Enough work in each thread that they are preempted, and that starting them is lost in it.
    return Slope.ratio(count -> worker.run('t', 35, 50, 64, count * 40), worker.rounds('t', 35, 50))
        / 40
        / 64;
  }

  /** As the command reports it, for a whole search that holds. */
  private static double explore(Target target) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(
                "./stowaway",
                "explore",
                "--isa",
                target.toString(),
                "--max-time",
                "300",
                "corpus:threads_throw_and_rethrow")
            .redirectErrorStream(true)
            .start();
    String report = new String(process.getInputStream().readAllBytes(), UTF_8);
    Matcher rate = Pattern.compile("(\\d+) runs a second").matcher(report);
    if (process.waitFor() != 0 || !rate.find()) {
      throw new IllegalStateException(report);
    }
    return Double.parseDouble(rate.group(1));
  }

  /** Into a real file, and over the whole of a run that is long enough to warm up. */
  private static double events(Target target) throws IOException {
    Path trace = Files.createTempFile("benchmark", ".jsonl");
    try {
      long start = System.nanoTime();
      try (Worker worker =
          new Worker(Programs.underStowaway("throws", target, "--trace", trace.toString()))) {
        worker.run('t', 15, 50, 1, 40_000);
      }
      double seconds = (System.nanoTime() - start) / 1e9;
      try (Stream<String> lines = Files.lines(trace)) {
        return lines.filter(line -> line.startsWith("{\"n\":")).count() / seconds;
      }
    } finally {
      Files.delete(trace);
    }
  }

  private static double start(Target target) throws IOException, InterruptedException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> stowaway = Programs.underStowaway("hello", target);
    List<String> hello = List.of(java, "-cp", "target/benchmark", Hello.class.getName());
    double ours = Double.MAX_VALUE;
    double least = Double.MAX_VALUE;
    for (int i = 0; i < STARTS; i++) {
      ours = Math.min(ours, nanos(stowaway));
      least = Math.min(least, nanos(hello));
    }
    return ours / least;
  }

  private static long nanos(List<String> command) throws IOException, InterruptedException {
    return nanos(command, 0);
  }

  private static long nanos(List<String> command, int status)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    if (process.waitFor() != status) {
      throw new IllegalStateException(command + " failed");
    }
    return System.nanoTime() - start;
  }

  private static double resident(Target target) throws IOException {
    try (Worker worker = new Worker(Programs.underStowaway("throws", target))) {
      worker.run('t', 1, 0, 1, 1_000_000);
      double early = worker.peakResident();
      worker.run('t', 1, 0, 1, 9_000_000);
      double late = worker.peakResident();
      System.err.printf("resident after 1 and 10 million throws: %.0f and %.0f MB%n", early, late);
      return late;
    }
  }

  /** The least that a Java program can do. */
  static final class Hello {
    private Hello() {}

    public static void main(String[] arguments) {
      System.out.println("hello");
    }
  }
}
