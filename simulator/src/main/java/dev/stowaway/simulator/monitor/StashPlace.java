package dev.stowaway.simulator.monitor;

import dev.stowaway.abi.event.UnwindEvent;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** Where a scheme put one record, as the monitor saw it happen. */
final class StashPlace {
  final UnwindEvent.Stash event;

  /** Whether it took a word of the guest's, rather than of the runtime's own memory. */
  final boolean borrowed;

  /** What the guest had in a borrowed word, under any older records. */
  final long original;

  /** The register that took the record, if no word did. */
  final OptionalInt register;

  boolean restored;

  /** What the guest had put in its place, when a later stash took the same word. */
  OptionalLong overwrittenWith = OptionalLong.empty();

  StashPlace(UnwindEvent.Stash event, boolean borrowed, long original, OptionalInt register) {
    this.event = event;
    this.borrowed = borrowed;
    this.original = original;
    this.register = register;
  }
}
