package dev.stowaway.programs;

import java.util.List;
import java.util.stream.Collectors;

/** Finds the value that a user has named, by comparing with each value's {@code toString}. */
public final class Choices {
  private Choices() {}

  public static <T> T find(List<T> choices, String kind, String name) {
    for (T choice : choices) {
      if (choice.toString().equals(name)) {
        return choice;
      }
    }
    throw new ProgramException(
        "unknown %s '%s'; use one of %s".formatted(kind, name, list(choices)));
  }

  /** Lists the choices for an error message. */
  public static String list(List<?> choices) {
    return choices.stream().map(Object::toString).collect(Collectors.joining(", "));
  }
}
