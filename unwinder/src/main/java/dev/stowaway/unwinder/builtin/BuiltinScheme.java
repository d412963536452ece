package dev.stowaway.unwinder.builtin;

import dev.stowaway.unwinder.scheme.Repair;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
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

  /** The repairs that a scheme needs only if it writes to the slot. */
  private static final Set<Repair> OF_THE_SLOT =
      Set.of(
          Repair.RECORD_PER_THROW,
          Repair.ARENA_CHECK,
          Repair.OWN_RETURN_ADDRESS,
          Repair.SIGNED_ADDRESSES,
          Repair.BACKTRACES,
          Repair.RETURN_INTO_RECORD);

  public static final BuiltinScheme FRAME_TABLE =
      new BuiltinScheme(
          "frame-table",
          "in a process-wide table, keyed by the frame's address",
          settings(repair -> !OF_THE_SLOT.contains(repair), true),
          FrameTable::new);

  public static final BuiltinScheme RA_SLOT =
      new BuiltinScheme(
          "ra-slot",
          "in the frame's return-address slot, with the repairs",
          settings(Repair::isDefault, true),
          RaSlot::new);

  private static final List<BuiltinScheme> ALL =
      List.of(
          RA_SLOT,
          new BuiltinScheme(
              "ra-slot-literal",
              "in the return-address slot, as proposed: with no repairs",
              settings(Repair::isDefault, false),
              RaSlot::new),
          FRAME_TABLE,
          plain("below-stack", "under the frame's stack pointer", BelowStack::new),
          plain("caller-frame", "in the nearest word of the caller's frame", CallerFrame::new),
          plain("saved-register", "in the slot of a callee-saved register", SavedRegister::new),
          plain("thread-table", "in an array indexed by thread number", ThreadTable::new),
          plain("tls", "in thread-local storage, as C++ libraries do", Tls::new),
          plain("global", "in one block for all threads, as on many RTOSes", Global::new),
          plain("reserved-register", "in x18, on ARM64 only", ReservedRegister::new),
          plain(
              "pthread-key",
              "under a pthread key that is made lazily, with a race",
              PthreadKey::new),
          plain(
              "pthread-key-once",
              "under a pthread key that is installed by compare-and-swap",
              PthreadKeyOnce::new));

  public static List<BuiltinScheme> all() {
    return ALL;
  }

  public static Optional<BuiltinScheme> named(String name) {
    return ALL.stream().filter(each -> each.name.equals(name)).findFirst();
  }

  /** A scheme without settings. */
  private static BuiltinScheme plain(String name, String description, Supplier<Scheme> factory) {
    return new BuiltinScheme(name, description, Map.of(), none -> factory.get());
  }

  private static Map<Repair, Boolean> settings(Predicate<Repair> applies, boolean on) {
    return Stream.of(Repair.values())
        .filter(applies)
        .collect(Collectors.toMap(each -> each, each -> on));
  }
}
