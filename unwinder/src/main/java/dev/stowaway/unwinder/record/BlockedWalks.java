package dev.stowaway.unwinder.record;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.UnwindEvent.BlockedWalk;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.scheme.Field;
import dev.stowaway.unwinder.scheme.Repair;
import dev.stowaway.unwinder.scheme.Scheme;

/** Says when a search has found nothing only because its walk could not go on. */
record BlockedWalks(MeteredPort port, Scheme scheme, Observers observers) {
  void check(FrameCursor walk) {
    CodeMap code = port.code();
    if (scheme.uses(Repair.SCAN_STACK)) {
      if (walk.isBlocked() && (port.isInArena(walk.resumeAddress()) || mayHideRecord(walk))) {
        observers.events().accept(new BlockedWalk(walk.pc(), code.nameAt(walk.pc())));
        throw new StowawayException(
            "%s has no unwind entry that holds, and its code does not show whether it has a caller, so the active exception cannot be decided; %s, or use --scheme tls"
                .formatted(
                    code.nameAt(walk.pc()),
                    code.isText(walk.pc())
                        ? "give it an unwind entry (-funwind-tables)"
                        : "unless that is generated code, look for a write that damages the stack"));
      }
    } else if (scheme.uses(Repair.REPORT_BLOCKED_WALK)
        && (walk.inexactPc() != 0 || (walk.isBlocked() && !isNamelessBase(walk)))) {
      long pc = walk.inexactPc() != 0 ? walk.inexactPc() : walk.pc();
      BlockedWalk blocked = new BlockedWalk(pc, code.nameAt(pc));
      if (observers.meter().blockedBy(blocked.function())) {
        observers.events().accept(blocked);
        observers.warnings().accept(blocked);
      }
    }
  }

  /** A stripped C library does not name the function at the base of a thread. */
  private boolean isNamelessBase(FrameCursor walk) {
    CodeMap code = port.code();
    return code.isText(walk.pc()) && code.symbolAt(walk.pc()).isEmpty() && !mayHideRecord(walk);
  }

  /**
   * Whether the rest of the stack's mapping has a slot with a record, or the return address of a
   * signal handler, which may lead to another stack. No answer to the guest depends on this: it
   * only decides whether to stop or warn.
   */
  private boolean mayHideRecord(FrameCursor walk) {
    Arena arena = port.arena();
    long end = port.mappingEnd(walk.stackPointer());
    for (long slot = walk.stackPointer();
        slot + arena.wordSize() <= end;
        slot += arena.wordSize()) {
      long value = port.strip(port.peek(slot));
      boolean stashed =
          arena.isRecord(value)
              && port.peek(arena.word(value, Field.SLOT.ordinal())) == slot
              && port.peek(arena.word(value, Arena.STATE)) != RecordState.FREE.ordinal();
      if (stashed || walk.isSignalReturn(value)) {
        return true;
      }
    }
    return false;
  }
}
