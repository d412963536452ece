package dev.stowaway.simulator.run;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.unwinder.builtin.BuiltinScheme;
import dev.stowaway.unwinder.scheme.Repair;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Who unwinds in a run.
 *
 * @param settings what the user changed, as given
 * @param factory makes the scheme; empty for the program's own runtime
 */
public record SchemeChoice(
    String name, Map<String, String> settings, Optional<Supplier<Scheme>> factory) {
  public static final String DEFAULT = BuiltinScheme.RA_SLOT.name();
  public static final String STOCK = "stock";

  /** The names that {@link #builtin} accepts. */
  public static List<String> names() {
    return Stream.concat(BuiltinScheme.all().stream().map(BuiltinScheme::name), Stream.of(STOCK))
        .toList();
  }

  public static SchemeChoice builtin(String name, Map<String, String> settings) {
    if (name.equals(STOCK)) {
      repairs(name, Map.of(), settings);
      return new SchemeChoice(name, Map.of(), Optional.empty());
    }
    BuiltinScheme scheme =
        BuiltinScheme.named(name)
            .orElseThrow(
                () ->
                    new StowawayException(
                        "unknown scheme '%s'; use one of %s"
                            .formatted(name, String.join(", ", names()))));
    Set<Repair> repairs = repairs(name, scheme.settings(), settings);
    return new SchemeChoice(
        name, Map.copyOf(settings), Optional.of(() -> scheme.factory().apply(repairs)));
  }

  public static SchemeChoice custom(String name, Supplier<Scheme> factory) {
    return new SchemeChoice(name, Map.of(), Optional.of(factory));
  }

  public boolean isStock() {
    return factory.isEmpty();
  }

  private static Set<Repair> repairs(
      String scheme, Map<Repair, Boolean> defaults, Map<String, String> settings) {
    for (String key : settings.keySet()) {
      if (defaults.keySet().stream().noneMatch(repair -> repair.key().equals(key))) {
        String known =
            defaults.keySet().stream().sorted().map(Repair::key).collect(Collectors.joining(", "));
        throw new StowawayException(
            "%s has no setting '%s'; %s"
                .formatted(scheme, key, known.isEmpty() ? "leave it out" : "use one of " + known));
      }
    }
    Set<Repair> repairs = EnumSet.noneOf(Repair.class);
    defaults.forEach(
        (repair, byDefault) -> {
          String value = settings.get(repair.key());
          if (value == null ? byDefault : isOn(repair, value)) {
            repairs.add(repair);
          }
        });
    return repairs;
  }

  private static boolean isOn(Repair repair, String value) {
    return switch (value) {
      case "on", "true" -> true;
      case "off", "false" -> false;
      default ->
          throw new StowawayException(
              "the setting %s cannot be '%s'; write on or off".formatted(repair.key(), value));
    };
  }
}
