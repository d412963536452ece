package dev.stowaway.unwinder.builtin;

import dev.stowaway.unwinder.scheme.Repair;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A scheme that ships with Stowaway.
 *
 * @param settings the repairs that can be switched for it, and whether each is on by default
 * @param factory makes the scheme from the repairs that are on
 */
public record BuiltinScheme(
    String name,
    String description,
    Map<Repair, Boolean> settings,
    Function<Set<Repair>, Scheme> factory) {

  public static final BuiltinScheme RA_SLOT =
      new BuiltinScheme(
          "ra-slot",
          "in the frame's return-address slot, with the repairs",
          Stream.of(Repair.values()).collect(Collectors.toMap(each -> each, Repair::isDefault)),
          RaSlot::new);

  private static final List<BuiltinScheme> ALL =
      List.of(
          RA_SLOT,
          new BuiltinScheme(
              "tls", "in thread-local storage, as C++ libraries do", Map.of(), none -> new Tls()));

  public static List<BuiltinScheme> all() {
    return ALL;
  }

  public static Optional<BuiltinScheme> named(String name) {
    return ALL.stream().filter(each -> each.name.equals(name)).findFirst();
  }
}
