package dev.stowaway.simulator.benchmark;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongConsumer;

/** A running benchmark program, which answers each line of input when it has done the work. */
final class Worker implements AutoCloseable {
  private final Process process;
  private final PrintWriter requests;
  private final BufferedReader answers;

  Worker(List<String> command) throws IOException {
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    requests = new PrintWriter(process.outputWriter(), true);
    answers = process.inputReader();
  }

  String ask(String request) {
    requests.println(request);
    try {
      String answer = answers.readLine();
      if (answer == null) {
        throw new IllegalStateException("the program ended at '" + request + "'");
      }
      return answer;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a line of throws.cpp, and checks that it caught what it threw. */
  void run(char shape, int depth, int percent, int threads, long count) {
    String answer = ask("%c %d %d %d %d".formatted(shape, depth, percent, threads, count));
    if (Long.parseLong(answer) != (shape == 'r' ? 0 : count * threads)) {
      throw new IllegalStateException("caught " + answer + " of " + count * threads);
    }
  }

  /** A number of rounds of throws.cpp in one thread. */
  LongConsumer rounds(char shape, int depth, int percent) {
    return count -> run(shape, depth, percent, 1, count);
  }

  /** The most memory that the process has had resident, in megabytes. */
  double peakResident() throws IOException {
    return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
            .filter(line -> line.startsWith("VmHWM:"))
            .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
            .sum()
        * 1024
        / 1e6;
  }

  @Override
  public void close() {
    requests.close();
    process.onExit().join();
  }
}
