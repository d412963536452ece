package dev.stowaway.programs;

import java.util.Arrays;

/** Looks up enum constants by the spelling that users write, which is their {@code toString}. */
public final class Names {
  private Names() {}

  public static <T> T find(T[] choices, String kind, String name) {
    for (T choice : choices) {
      if (choice.toString().equals(name)) {
        return choice;
      }
    }
    throw new ProgramException(
        "unknown %s '%s': use one of %s".formatted(kind, name, Arrays.toString(choices)));
  }
}
