package dev.stowaway.simulator.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.event.Outcome;
import dev.stowaway.programs.Expectation;
import dev.stowaway.simulator.monitor.Invariant;
import dev.stowaway.simulator.run.Messages;
import dev.stowaway.traces.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** What a program should do: what its expected file says, or else what it does under stock. */
public final class Oracle {
  public static final Invariant OUTPUT =
      new Invariant("expected-output", "the program gives the oracle's output and exit status");

  private final String name;
  private final Expectation expected;
  private final Predicate<Trial> agrees;

  private Oracle(String name, Expectation expected, Predicate<Trial> agrees) {
    this.name = name;
    this.expected = expected;
    this.agrees = agrees;
  }

  static Oracle of(Expectation expected) {
    return new Oracle(
        "the expected file",
        expected,
        trial -> expected.isMetBy(text(trial), trial.outcome().status()));
  }

  /** No editor has touched this output, so it is compared byte for byte. */
  static Oracle of(Trial stock) {
    byte[] output = stock.stdout();
    int status = stock.outcome().status();
    return new Oracle(
        "stock",
        new Expectation(text(stock), status),
        trial -> trial.outcome().status() == status && Arrays.equals(trial.stdout(), output));
  }

  /** How a run that has ended differs, if it does. */
  Optional<String> difference(Trial trial) {
    Outcome outcome = trial.outcome();
    if (trial.finished() && agrees.test(trial)) {
      return Optional.empty();
    }
    if (trial.finished() && outcome.status() == expected.status()) {
      return Optional.of(firstDifference(lines(expected.stdout()), lines(text(trial))));
    }
    String ending =
        Messages.ending(outcome)
            .flatMap(message -> message.lines().findFirst())
            .orElse("the program exited with status " + outcome.status());
    return Optional.of(
        trial.finished()
            ? "%s, but %s has status %d".formatted(ending, name, expected.status())
            : ending);
  }

  private String firstDifference(List<String> wanted, List<String> actual) {
    int line = Arrays.mismatch(wanted.toArray(), actual.toArray());
    return line < 0
        ? "the output differs from that of %s in its spacing or its raw bytes".formatted(name)
        : "the program printed %s where %s has %s"
            .formatted(show(actual, line), name, show(wanted, line));
  }

  private static String show(List<String> lines, int index) {
    return index < lines.size() ? Text.quote(lines.get(index)) : "nothing more";
  }

  private static List<String> lines(String text) {
    return text.lines().filter(line -> !line.isBlank()).toList();
  }

  private static String text(Trial trial) {
    return new String(trial.stdout(), UTF_8);
  }
}
