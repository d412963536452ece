package dev.stowaway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.cli.commands.StowawayCommand;
import dev.stowaway.cli.output.Console;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A command with {@code --gdb 0} in the test's JVM, and the real gdb attached to it. */
final class GdbSession implements AutoCloseable {
  private static final Pattern PORT = Pattern.compile("'target remote 127\\.0\\.0\\.1:(\\d+)'\n");
  private static final String END_OF_ANSWER = "<<end>>";
  private static final long PATIENCE_SECONDS = 120;

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final FutureTask<Integer> server;
  private final int port;
  private Process gdb;
  private BufferedReader answers;

  /** Starts only Stowaway. The first argument is the command's name. */
  GdbSession(String stdin, Object... arguments) throws InterruptedException {
    List<String> words = new ArrayList<>(Stream.of(arguments).map(String::valueOf).toList());
    words.addAll(1, List.of("--gdb", "0"));
    Console console = Console.of(new ByteArrayInputStream(stdin.getBytes(UTF_8)), out, err, false);
    server = new FutureTask<>(() -> StowawayCommand.execute(console, words.toArray(String[]::new)));
    Thread thread = new Thread(server);
    thread.setDaemon(true);
    thread.start();
    await(() -> PORT.matcher(err.toString(UTF_8)).find());
    port =
        Integer.parseInt(
            PORT.matcher(err.toString(UTF_8)).results().findFirst().orElseThrow().group(1));
  }

  static GdbSession of(Object... arguments) throws IOException, InterruptedException {
    return new GdbSession("", arguments).attach();
  }

  int port() {
    return port;
  }

  GdbSession attach() throws IOException {
    gdb =
        new ProcessBuilder(
                "timeout",
                "--foreground",
                Long.toString(PATIENCE_SECONDS),
                "gdb-multiarch",
                "-nx",
                "-q",
                "-ex",
                "set prompt",
                "-ex",
                "set width 0",
                "-ex",
                "set confirm off",
                "-ex",
                "set debug-file-directory /nonexistent")
            .redirectErrorStream(true)
            .start();
    answers = gdb.inputReader(UTF_8);
    expect("target remote 127.0.0.1:" + port, "Reading symbols");
    return this;
  }

  /** Gives gdb a command, whose answer must have these pieces in order. */
  String expect(String command, String... pieces) throws IOException {
    send(command);
    return answer(command, pieces);
  }

  /** The value that gdb prints for an expression. */
  String print(String expression) throws IOException {
    return expect("print " + expression, " = ").replaceFirst("(?s).*?\\$\\d+ = ", "").strip();
  }

  /** Continues, and presses Ctrl-C once a condition on the guest's output holds. */
  void interruptAfter(String output) throws IOException, InterruptedException {
    send("continue");
    await(() -> out.toString(UTF_8).contains(output));
    long pid = gdb.children().findFirst().orElseThrow().pid();
    assertThat(new ProcessBuilder("sh", "-c", "kill -INT " + pid).start().waitFor()).isZero();
    answer("Ctrl-C", "SIGINT");
  }

  /** Waits for Stowaway's command to end. The line with the port is left out. */
  Invocation result() throws Exception {
    int status = server.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    return new Invocation(
        status, out.toString(UTF_8), err.toString(UTF_8).replaceFirst(".*target remote.*\n", ""));
  }

  @Override
  public void close() {
    if (gdb != null) {
      gdb.descendants().forEach(ProcessHandle::destroyForcibly);
      gdb.destroyForcibly();
    }
  }

  private void send(String command) throws IOException {
    gdb.getOutputStream()
        .write("%s\necho \\n%s\\n\n".formatted(command, END_OF_ANSWER).getBytes(UTF_8));
    gdb.getOutputStream().flush();
  }

  private String answer(String command, String... pieces) {
    String answer =
        answers
            .lines()
            .takeWhile(line -> !line.endsWith(END_OF_ANSWER))
            .collect(Collectors.joining("\n"));
    if (pieces.length > 0) {
      assertThat(answer).as("%s%n%s", command, err.toString(UTF_8)).containsSubsequence(pieces);
    }
    return answer;
  }

  private void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      assertThat(server.isDone()).as(err.toString(UTF_8)).isFalse();
      Thread.sleep(5);
    }
  }
}
