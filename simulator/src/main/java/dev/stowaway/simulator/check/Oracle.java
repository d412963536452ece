package dev.stowaway.simulator.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.stowaway.abi.event.Outcome;
import dev.stowaway.programs.source.Expectation;
import dev.stowaway.simulator.monitor.Invariant;
import dev.stowaway.simulator.run.Messages;
import dev.stowaway.support.text.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

/** What a program should do: what its expected file says, or else what it does under stock. */
public final class Oracle {
  public static final Invariant OUTPUT =
      new Invariant("expected-output", "the program gives the oracle's output and exit status");

  private final String name;
  private final Expectation expected;
  private final BiPredicate<byte[], Outcome> agrees;

  private Oracle(String name, Expectation expected, BiPredicate<byte[], Outcome> agrees) {
    this.name = name;
    this.expected = expected;
    this.agrees = agrees;
  }

  public static Oracle of(Expectation expected) {
    return new Oracle(
        "the expected file",
        expected,
        (stdout, outcome) -> expected.isMetBy(text(stdout), outcome.status()));
  }

  /** No editor has touched this output, so it is compared byte for byte. */
  static Oracle of(Trial stock) {
    byte[] output = stock.stdout();
    int status = stock.outcome().status();
    return new Oracle(
        "stock",
        new Expectation(text(output), status),
        (stdout, outcome) -> outcome.status() == status && Arrays.equals(stdout, output));
  }

  /** How a run that has ended differs, if it does. */
  public Optional<String> difference(byte[] stdout, Outcome outcome) {
    boolean finished = isFinished(outcome);
    if (finished && agrees.test(stdout, outcome)) {
      return Optional.empty();
    }
    if (finished && outcome.status() == expected.status()) {
      return Optional.of(
          firstDifference(expected.linesWantedOf(text(stdout)), Expectation.lines(text(stdout))));
    }
    String ending = ending(outcome).orElse("the program exited with status " + outcome.status());
    return Optional.of(
        finished ? "%s, but %s has status %d".formatted(ending, name, expected.status()) : ending);
  }

  /** Whether the program exited or was killed by a signal, and was not stopped by the simulator. */
  static boolean isFinished(Outcome outcome) {
    return outcome instanceof Outcome.Exited || outcome instanceof Outcome.Killed;
  }

  /** The first line of why a run ended; nothing for an exit. */
  static Optional<String> ending(Outcome outcome) {
    return Messages.ending(outcome).flatMap(message -> message.lines().findFirst());
  }

  private String firstDifference(List<String> wanted, List<String> actual) {
    int line = Arrays.mismatch(wanted.toArray(), actual.toArray());
    return line < 0
        ? "the output differs from that of %s in its blank lines or line ends".formatted(name)
        : "the program printed %s where %s has %s"
            .formatted(show(actual, line), name, show(wanted, line));
  }

  private static String show(List<String> lines, int index) {
    return index < lines.size() ? Text.quoteBytes(lines.get(index)) : "nothing more";
  }

  private static String text(byte[] stdout) {
    return new String(stdout, ISO_8859_1);
  }
}
