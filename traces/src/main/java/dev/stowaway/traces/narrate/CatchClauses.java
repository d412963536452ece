package dev.stowaway.traces.narrate;

import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.state.TracedExceptions;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The {@code catch} clauses of one call, and why each does or does not take an exception.
 *
 * @param selector that of the action which was chosen, or 0
 */
record CatchClauses(Subjects subjects, long exception, long pc, long selector) {
  private static final int MAX_PASSED = 32;

  /** The library's handlers for this type let a thread be cancelled, and concern no exception. */
  private static final String FORCED_UNWIND = "N10__cxxabiv115__forced_unwindE";

  /** A clause that does not match. */
  record Passed(String clause, String reason, Note.@Nullable Clause place) {}

  List<Passed> passed() {
    return subjects.state().actionsAt(pc).stream()
        .takeWhile(action -> selector == 0 || action.selector() != selector)
        .filter(action -> action.selector() > 0 && !action.types().isEmpty())
        .filter(action -> !type(action).equals(FORCED_UNWIND))
        .limit(MAX_PASSED)
        .map(action -> new Passed(clause(type(action)), reason(type(action)), action.clause()))
        .toList();
  }

  Optional<Note.Action> chosen() {
    return subjects.state().actionsAt(pc).stream()
        .filter(action -> selector > 0 && action.selector() == selector)
        .findFirst();
  }

  /** Empty for {@code catch (...)}. */
  static String type(Note.Action action) {
    return action.types().isEmpty() ? "" : action.types().get(0);
  }

  String clause(String type) {
    return "catch (" + (type.isEmpty() ? "..." : subjects.type(type)) + ")";
  }

  /** How the thrown type leads to a handler's, as in ", a base of A by way of B". */
  String through(String type) {
    List<String> path = path(type, true);
    if (path.isEmpty()) {
      return "";
    }
    List<String> between = path.subList(0, path.size() - 1).stream().map(subjects::type).toList();
    return ", for a base of the thrown type"
        + (between.isEmpty() ? "" : " by way of " + String.join(" and ", between));
  }

  /** The cases of [except.handle]/3. */
  private String reason(String type) {
    if (thrownType().isEmpty()) {
      return "the exception has no C++ type";
    } else if (!path(type, true).isEmpty()) {
      return thrownType().startsWith("P")
          ? "an ambiguous base, or a pointer with fewer qualifiers"
          : "an ambiguous base, which the thrown type has twice";
    }
    return path(type, false).isEmpty()
        ? "not the thrown type, nor a public base of it"
        : "a private or protected base of the thrown type";
  }

  private List<String> path(String type, boolean publicOnly) {
    return subjects.state().hierarchy().path(thrownType(), type, publicOnly);
  }

  private String thrownType() {
    return subjects
        .state()
        .exceptions()
        .at(exception)
        .map(TracedExceptions.Thrown::type)
        .orElse("");
  }
}
