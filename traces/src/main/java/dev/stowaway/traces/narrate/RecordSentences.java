package dev.stowaway.traces.narrate;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.state.TraceState;
import java.util.List;

/** The {@link Narrator}'s sentences on records, and on the words that hold them. */
record RecordSentences(TraceState state, Subjects subjects) {
  String stashed(UnwindEvent.Stash event) {
    String exception = subjects.exception(event.exception());
    String function = subjects.function(event.pc());
    if (state.hasNoPlace(event)) {
      return "%s has saved no register, so there is no word to borrow. Nothing leads to record %s of %s."
          .formatted(function, hex(event.record()), exception);
    } else if (event.slot() == 0) {
      return "Record %s of %s is stashed for %s, outside its slot."
          .formatted(hex(event.record()), exception, function);
    }
    return "The %s held %s. It now holds %s, the record of %s."
        .formatted(word(event.slot(), event.pc()), displaced(event), hex(event.value()), exception);
  }

  String tested(UnwindEvent.SlotTest event) {
    String holder =
        event.slot() == 0 ? "The return address of %s is %s" : "The slot of %s holds %s";
    return holder.formatted(owner(event.slot(), event.pc()), hex(event.value()))
        + switch (event.verdict()) {
          case IN_TEXT -> ", which is in text: an ordinary return address.";
          case RECORD -> ", which is outside text: a record.";
          case OUTSIDE_ARENA -> ", which is outside text but not in the arena: no record.";
          case OTHER_SLOT -> ", which is in the arena but is no record of this slot.";
        };
  }

  String restored(UnwindEvent.Restore event) {
    String unlinked = "Record " + hex(event.record()) + " is unlinked";
    if (event.slot() == 0) {
      return unlinked + ".";
    }
    String value = hex(event.value());
    return unlinked
        + switch (event.to()) {
          case SLOT ->
              ", and the %s holds %s again.".formatted(word(event.slot(), event.pc()), value);
          case NEWER_RECORD -> " from under a newer record, which now keeps " + value + ".";
          case REGISTER ->
              ". An epilogue has popped its slot, so " + value + " goes to a register.";
        };
  }

  private String displaced(UnwindEvent.Stash event) {
    String value = hex(event.displaced());
    if (state.recordIn(event.displaced()).isPresent()) {
      return "the older record " + value;
    }
    return isBorrowed(event.slot()) ? value : "the return address " + value;
  }

  private String word(long address, long pc) {
    return isBorrowed(address)
        ? "word borrowed for %s at %s".formatted(subjects.function(pc), hex(address))
        : "slot of %s at %s".formatted(owner(address, pc), hex(address));
  }

  /** Whether a scheme keeps records in a word that is no return-address slot. */
  private boolean isBorrowed(long address) {
    return state.borrowed().stream().anyMatch(word -> word.address() == address);
  }

  /** After a tail call the slot is the entry point's own, though the event names its caller. */
  private String owner(long slot, long pc) {
    List<Note.Frame> frames = state.runningFrames();
    boolean innermost =
        slot != 0 && !frames.isEmpty() && frames.get(frames.size() - 1).slot() == slot;
    return subjects.function(innermost ? frames.get(frames.size() - 1).pc() : pc);
  }
}
