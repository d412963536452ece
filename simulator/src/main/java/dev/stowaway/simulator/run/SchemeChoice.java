package dev.stowaway.simulator.run;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.compile.NativeRuntime;
import dev.stowaway.unwinder.builtin.BuiltinScheme;
import dev.stowaway.unwinder.scheme.Repair;
import dev.stowaway.unwinder.scheme.Scheme;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Who unwinds in a run.
 *
 * @param file the user's proposal, if it is not built in
 * @param base the built-in scheme that it is or that it adjusts; empty for a user's own code
 * @param settings what the user changed, as given, by key
 * @param repairs those that can be switched, and whether each is now on
 * @param maker makes the scheme from the repairs that are on; empty for a runtime in the guest
 * @param runtime the guest code that is linked into the program; empty for stock and for Java
 */
public record SchemeChoice(
    String name,
    Optional<Path> file,
    Optional<String> base,
    Map<String, String> settings,
    Map<Repair, Boolean> repairs,
    Optional<Function<Set<Repair>, Scheme>> maker,
    Optional<NativeRuntime> runtime) {
  public static final String DEFAULT = BuiltinScheme.RA_SLOT.name();
  public static final String STOCK = "stock";
  public static final String NATIVE = "native";

  /** The names that {@link #builtin} accepts. */
  public static List<String> names() {
    return Stream.concat(namesForAnyBinary().stream(), Stream.of(NATIVE)).toList();
  }

  /** Those that need not be linked into a program. */
  public static List<String> namesForAnyBinary() {
    return Stream.concat(BuiltinScheme.all().stream().map(BuiltinScheme::name), Stream.of(STOCK))
        .toList();
  }

  public static SchemeChoice builtin(String name, Map<String, String> settings) {
    Optional<BuiltinScheme> scheme = BuiltinScheme.named(name);
    if (!names().contains(name)) {
      throw new StowawayException(
          "unknown scheme '%s'; use one of %s".formatted(name, String.join(", ", names())));
    }
    Map<Repair, Boolean> repairs = scheme.map(BuiltinScheme::settings).orElse(Map.of());
    return new SchemeChoice(
            name,
            Optional.empty(),
            Optional.of(name),
            Map.of(),
            repairs,
            scheme.map(BuiltinScheme::factory),
            name.equals(NATIVE) ? Optional.of(NativeRuntime.BUILTIN) : Optional.empty())
        .with(settings);
  }

  public static SchemeChoice custom(String name, Supplier<Scheme> factory) {
    return new SchemeChoice(
        name,
        Optional.empty(),
        Optional.empty(),
        Map.of(),
        Map.of(),
        Optional.of(none -> factory.get()),
        Optional.empty());
  }

  /** A runtime in guest code. It is linked into the program, unless the binary has it already. */
  public static SchemeChoice linked(String name, Optional<NativeRuntime> runtime) {
    return new SchemeChoice(
        name, Optional.empty(), Optional.empty(), Map.of(), Map.of(), Optional.empty(), runtime);
  }

  /** This scheme with more settings, such as {@code scan-stack} and {@code on}. */
  public SchemeChoice with(Map<String, String> changes) {
    Map<Repair, Boolean> switched = new EnumMap<>(Repair.class);
    switched.putAll(repairs);
    changes.forEach((key, value) -> switched.put(repair(key), isOn(key, value)));
    Map<String, String> all = new TreeMap<>(settings);
    all.putAll(changes);
    return new SchemeChoice(
        name, file, base, Collections.unmodifiableMap(all), switched, maker, runtime);
  }

  /** This scheme, with its settings, as what a user's file defines. */
  public SchemeChoice from(String newName, Path proposal) {
    return new SchemeChoice(
        newName, Optional.of(proposal), base, Map.of(), repairs, maker, runtime);
  }

  /**
   * What it comes to, however it was chosen: its base, with the settings that are not the default.
   * A user's own code is only itself.
   */
  public SchemeChoice meaning() {
    if (base.isEmpty()) {
      return this;
    }
    SchemeChoice plain = builtin(base.get(), Map.of());
    Map<String, String> changes = new TreeMap<>();
    repairs.forEach(
        (repair, on) -> {
          if (!on.equals(plain.repairs.get(repair))) {
            changes.put(repair.key(), on ? "on" : "off");
          }
        });
    return plain.with(changes);
  }

  /** Makes the scheme; empty for a runtime in the guest. */
  public Optional<Supplier<Scheme>> factory() {
    Set<Repair> on = EnumSet.noneOf(Repair.class);
    repairs.keySet().stream().filter(repairs::get).forEach(on::add);
    return maker.map(make -> () -> make.apply(on));
  }

  /** Whether the runtime is guest code, as stock and a native proposal are, and not Java. */
  public boolean runsInGuest() {
    return maker.isEmpty();
  }

  /** Whether this is stock: whatever runtime the program was linked with. */
  public boolean isOwnRuntime() {
    return runsInGuest() && name.equals(STOCK);
  }

  public boolean supports(Isa isa) {
    return factory().map(scheme -> scheme.get().supports(isa)).orElse(true)
        && runtime.map(each -> each.supports(Targets.of(isa))).orElse(true);
  }

  /** The keys of its settings. */
  public List<String> keys() {
    return repairs.keySet().stream().sorted().map(Repair::key).toList();
  }

  /** Its name with what was changed, as in {@code ra-slot scan-stack=on}. */
  public String label() {
    StringBuilder label = new StringBuilder(name);
    settings.forEach((key, value) -> label.append(' ').append(key).append('=').append(value));
    return label.toString();
  }

  /** The options that choose it on a command line. */
  public List<String> arguments() {
    List<String> words =
        new ArrayList<>(List.of("--scheme", file.map(Path::toString).orElse(name)));
    settings.forEach((key, value) -> words.addAll(List.of("--set", key + "=" + value)));
    return words;
  }

  private Repair repair(String key) {
    String remedy = repairs.isEmpty() ? "leave it out" : "use one of " + String.join(", ", keys());
    return repairs.keySet().stream()
        .filter(repair -> repair.key().equals(key))
        .findFirst()
        .orElseThrow(
            () -> new StowawayException("%s has no setting '%s'; %s".formatted(name, key, remedy)));
  }

  private static boolean isOn(String key, String value) {
    return switch (value) {
      case "on", "true" -> true;
      case "off", "false" -> false;
      default ->
          throw new StowawayException(
              "the setting %s cannot be '%s'; write on or off, or in TOML true or false"
                  .formatted(key, value));
    };
  }
}
