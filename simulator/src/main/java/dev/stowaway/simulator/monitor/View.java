package dev.stowaway.simulator.monitor;

import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The activations of one stack, as a list that shares its tail with older views.
 *
 * @param complete false if a frame without unwind information may hide further ones
 */
record View(@Nullable Activation newest, boolean complete) {
  static final View EMPTY = new View(null, true);
  static final View UNKNOWN = new View(null, false);

  static View from(Activation newest) {
    return new View(newest, newest.outer.complete);
  }

  /** Newest first. */
  Stream<Activation> active() {
    return Stream.iterate(newest, Objects::nonNull, each -> each.outer.newest)
        .filter(each -> !each.over);
  }

  /** The handler whose exception is the current one. */
  Optional<Activation> handler() {
    return active().filter(each -> each.caught).findFirst();
  }

  Stream<Activation> unwinding() {
    return active().filter(each -> !each.caught);
  }

  /** The same list, no longer holding on to activations that are over at its start. */
  View trimmed() {
    return new View(active().findFirst().orElse(null), complete);
  }
}
