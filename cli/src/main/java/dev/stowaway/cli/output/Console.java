package dev.stowaway.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.support.file.ClosedPipe;
import dev.stowaway.traces.diff.ComparisonResult;
import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.function.Consumer;

/**
 * A command's standard streams, as bytes for a guest and as text for the command itself.
 *
 * @param terminal whether a person is watching, so that a progress bar is welcome
 */
public record Console(
    InputStream stdin,
    OutputStream stdout,
    OutputStream stderr,
    PrintWriter out,
    PrintWriter err,
    WatchedOutput underOut,
    boolean terminal) {

  /** Unlike System.out, these streams report a closed pipe. */
  @SuppressWarnings("SystemConsoleNull") // The property keeps it null on Java 22 and later.
  public static Console system() {
    System.setProperty("jdk.console", "java.base");
    return of(
        new FileInputStream(FileDescriptor.in),
        new FileOutputStream(FileDescriptor.out),
        new FileOutputStream(FileDescriptor.err),
        System.console() != null);
  }

  public static Console of(
      InputStream stdin, OutputStream stdout, OutputStream stderr, boolean terminal) {
    WatchedOutput underOut = new WatchedOutput(stdout);
    return new Console(
        stdin,
        stdout,
        stderr,
        new PrintWriter(underOut, false, UTF_8),
        new PrintWriter(stderr, true, UTF_8),
        underOut,
        terminal);
  }

  public boolean colour() {
    return terminal && System.getenv().getOrDefault("NO_COLOR", "").isEmpty();
  }

  /** Prints a message of Stowaway's on standard error, apart from the guest's standard output. */
  public void say(String message) {
    out.flush();
    if (!isExiting()) {
      err.println("stowaway: " + message);
    }
  }

  /** After Ctrl-C, the clean-up makes the command fail. That failure is not reported. */
  private static boolean isExiting() {
    try {
      Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
      return false;
    } catch (IllegalStateException shutdownInProgress) {
      return true;
    }
  }

  /** Fails if text was lost on its way to standard output, unless its reader has gone. */
  public void finish() {
    out.flush();
    underOut.failure().ifPresent(Console::requireClosedPipe);
  }

  /** Prints a report of any length, and abandons it as soon as its reader has gone. */
  @SuppressWarnings("try") // The resource is used only for its close().
  public void stream(Consumer<Consumer<String>> report) {
    out.flush();
    // A PrintWriter would hide the failure. The stream is not ours to close.
    Writer lines = new BufferedWriter(new OutputStreamWriter(stdout, UTF_8));
    Closeable flush = lines::flush;
    try (flush) {
      report.accept(line -> writeLine(lines, line));
    } catch (UncheckedIOException e) {
      requireClosedPipe(e);
    } catch (IOException e) {
      requireClosedPipe(e);
    }
  }

  private static void writeLine(Writer lines, String line) {
    try {
      lines.append(line).append('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private static void requireClosedPipe(Exception failure) {
    if (!ClosedPipe.isCauseOf(failure)) {
      throw new StowawayException(
          "cannot write to standard output: %s; check where it leads"
              .formatted(failure.getMessage()),
          failure);
    }
  }

  /** Prints a comparison, and gives the status to exit with. */
  public int report(ComparisonResult result) {
    result.lines().forEach(out::println);
    return switch (result.verdict()) {
      case SAME -> Status.OK;
      case DIFFERENT -> Status.FOUND;
      case INCOMPLETE -> Status.INCONCLUSIVE;
    };
  }

  public Streams forGuest() {
    return new Streams(stdin, stdout, stderr, warning -> say("warning: " + warning));
  }
}
