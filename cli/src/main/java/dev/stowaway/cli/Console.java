package dev.stowaway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.simulator.run.Streams;
import dev.stowaway.traces.Finding;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;

/**
 * A command's standard streams, as bytes for a guest and as text for the command itself.
 *
 * @param terminal whether a person is watching, so that a progress bar is welcome
 */
record Console(
    InputStream stdin,
    OutputStream stdout,
    OutputStream stderr,
    PrintWriter out,
    PrintWriter err,
    boolean terminal) {

  /** Unlike System.out, these streams report a closed pipe. */
  static Console system() {
    return of(
        new FileInputStream(FileDescriptor.in),
        new FileOutputStream(FileDescriptor.out),
        new FileOutputStream(FileDescriptor.err),
        System.console() != null);
  }

  static Console of(InputStream stdin, OutputStream stdout, OutputStream stderr, boolean terminal) {
    return new Console(
        stdin,
        stdout,
        stderr,
        new PrintWriter(stdout, false, UTF_8),
        new PrintWriter(stderr, true, UTF_8),
        terminal);
  }

  boolean colour() {
    return terminal && System.getenv().getOrDefault("NO_COLOR", "").isEmpty();
  }

  /** Stowaway's own words, which never mix with a guest's standard output. */
  void say(String message) {
    out.flush();
    err.println("stowaway: " + message);
  }

  /** Prints a comparison, and gives the status to exit with. */
  int report(Finding finding) {
    finding.lines().forEach(out::println);
    return switch (finding.verdict()) {
      case SAME -> Status.OK;
      case DIFFERENT -> Status.FOUND;
      case INCOMPLETE -> Status.INCONCLUSIVE;
    };
  }

  Streams forGuest() {
    return new Streams(stdin, stdout, stderr, warning -> say("warning: " + warning));
  }
}
