package dev.stowaway.cli.commands;

import dev.stowaway.support.text.Typos;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Makes the error message for a command line that cannot be parsed. */
final class UsageMessage {
  private static final int MAX_EDITS = 2;

  private UsageMessage() {}

  static String of(ParameterException problem) {
    CommandSpec command = problem.getCommandLine().getCommandSpec();
    // picocli's message repeats itself for a value that lacks its "=".
    String cause = String.valueOf(problem.getMessage()).replace("option option '", "option '");
    Optional<String> meant = Optional.empty();
    if (problem instanceof UnmatchedArgumentException unmatched
        && !unmatched.getUnmatched().isEmpty()) {
      String word = unmatched.getUnmatched().get(0);
      if (word.startsWith("-")) {
        meant = nearest(word.replaceFirst("=.*", ""), command.optionsMap().keySet());
      } else if (command.parent() == null) {
        cause = "Unknown command: '%s'".formatted(word);
        meant = nearest(word, command.subcommands().keySet());
      }
    }
    return "%s (%ssee '%s --help')"
        .formatted(
            cause,
            meant.map(name -> "did you mean " + name + "? ").orElse(""),
            command.qualifiedName());
  }

  /** picocli's own guesses need only a few letters in common, so most are wrong. */
  private static Optional<String> nearest(String word, Collection<String> names) {
    return names.stream()
        .filter(name -> name.length() > MAX_EDITS && word.length() > MAX_EDITS)
        .filter(name -> name.startsWith(word) || Typos.edits(word, name) <= MAX_EDITS)
        .min(Comparator.comparingInt(name -> Typos.edits(word, name)));
  }
}
