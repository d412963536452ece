package dev.stowaway.simulator.monitor;

import static dev.stowaway.abi.Spelling.hex;
import static dev.stowaway.simulator.monitor.Invariant.RESTORED_ONCE;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.simulator.observe.Activation;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.unwinder.record.Arena;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/**
 * {@link Invariant#RESTORED_ONCE}. It remembers what each borrowed word held before the scheme's
 * store, and does not trust the copy in the record.
 */
final class RestoredOnce implements Rule {
  private final Guest guest;
  private final Isa isa;
  private final Arena arena;
  private final JavaCalls calls;
  private final Reporter reporter;
  private final Map<Long, StashPlace> byRecord = new HashMap<>();

  /** Those that borrow a word, by what they put there, without its signature. */
  private final Map<Long, StashPlace> byValue = new HashMap<>();

  /** The last one made in each borrowed word. */
  private final Map<Long, StashPlace> bySlot = new HashMap<>();

  RestoredOnce(Run run, Arena arena, JavaCalls calls, Reporter reporter) {
    this.guest = run.guest();
    this.isa = guest.isa();
    this.arena = arena;
    this.calls = calls;
    this.reporter = reporter;
  }

  boolean isStashed(long value) {
    return byValue.containsKey(isa.stripSignature(value));
  }

  /** What a word or register would hold if no scheme had touched it. */
  long original(long value) {
    StashPlace stash = byValue.get(isa.stripSignature(value));
    return stash == null ? value : stash.original;
  }

  @Override
  public void event(Event event) {
    if (event instanceof UnwindEvent.Stash stash) {
      stashed(stash);
    } else if (event instanceof UnwindEvent.Restore restore) {
      restored(restore.record());
    } else if (event instanceof UnwindEvent.Abandon abandon) {
      forget(abandon.record());
    }
  }

  private void stashed(UnwindEvent.Stash event) {
    JavaCall call = calls.current();
    Long before = call.stores.remove(event.slot());
    OptionalInt register =
        event.slot() == 0 && call.storedRegister
            ? registerWhere(value -> value == event.record())
            : OptionalInt.empty();
    StashPlace stash =
        new StashPlace(event, before != null, before == null ? 0 : original(before), register);
    byRecord.put(event.record(), stash);
    if (before != null) {
      StashPlace older = bySlot.put(event.slot(), stash);
      if (older != null && !isStashed(before)) {
        older.overwrittenWith = OptionalLong.of(before);
      }
      byValue.put(isa.stripSignature(event.value()), stash);
    }
    call.stash = stash;
  }

  private void restored(long record) {
    JavaCall call = calls.current();
    StashPlace stash = byRecord.get(record);
    if (stash == null) {
      reporter.report(
          RESTORED_ONCE, "%s was restored, but it is not a stashed record".formatted(hex(record)));
      return;
    }
    // An epilogue may have moved the record to a register, and a signal from there to its frame.
    long[] places =
        call.stores.entrySet().stream()
            .filter(store -> isStashed(store.getValue()))
            .mapToLong(Map.Entry::getKey)
            .toArray();
    LongStream.of(places).forEach(call.stores::remove);
    forget(record);
    long slot = stash.event.slot();
    call.stores.remove(slot);
    if (stash.borrowed && original(word(slot)) != stash.original && !movedBack(stash, places)) {
      reporter.report(
          RESTORED_ONCE,
          "the word at %s held %s before the stash, and holds %s after the restore"
              .formatted(hex(slot), hex(stash.original), hex(word(slot))));
    }
  }

  private boolean movedBack(StashPlace stash, long[] places) {
    LongPredicate isOriginal =
        value -> isa.stripSignature(original(value)) == isa.stripSignature(stash.original);
    return LongStream.of(places)
            .filter(place -> place != stash.event.slot())
            .map(this::word)
            .anyMatch(isOriginal)
        || (calls.current().storedRegister && registerWhere(isOriginal).isPresent());
  }

  private void forget(long record) {
    StashPlace stash = byRecord.remove(record);
    if (stash != null) {
      stash.restored = true;
      byValue.remove(isa.stripSignature(stash.event.value()), stash);
    }
  }

  /** The cleanup or handler for which a stash was made has ended. */
  void requireRestored(StashPlace stash, String function) {
    if (stash.borrowed && !stash.restored) {
      reporter.report(
          RESTORED_ONCE,
          "%s goes on, and %s has not been put back at %s"
              .formatted(function, hex(stash.original), hex(stash.event.slot())));
    }
  }

  /** What has become of a stash that the scheme cannot find; empty if it looks intact. */
  String fate(StashPlace stash, Activation owner) {
    long slot = stash.event.slot();
    if (stash.restored) {
      return "its stash had already been undone";
    }
    if (stash.register.isPresent()) {
      long now = guest.registers().get(stash.register.getAsInt());
      String name = isa.registers().name(stash.register.getAsInt());
      return arena.extent().contains(now)
          ? ""
          : "the program has overwritten %s with %s".formatted(name, hex(now));
    }
    if (slot == 0) {
      return "the scheme named no slot for it in that frame";
    }
    long found = stash.overwrittenWith.orElseGet(() -> word(slot));
    if (stash.borrowed && !isStashed(found)) {
      return "the program has overwritten its slot, %s, with %s"
          .formatted(owner.frame().placeOf(slot), hex(found));
    }
    return "";
  }

  private OptionalInt registerWhere(LongPredicate holds) {
    return isa.registers().names().keySet().stream()
        .mapToInt(Integer::intValue)
        .sorted()
        .filter(register -> register != isa.registers().programCounter())
        .filter(register -> holds.test(guest.registers().get(register)))
        .findFirst();
  }

  private long word(long address) {
    return guest.memory().read(address, isa.wordSize());
  }
}
