package dev.stowaway.unwinder.unwind;

import dev.stowaway.abi.cxx.HeaderLayout.Part;
import dev.stowaway.abi.event.UnwindEvent.CallPersonality;
import dev.stowaway.abi.event.UnwindEvent.Decision;
import dev.stowaway.abi.event.UnwindEvent.Landing;
import dev.stowaway.abi.event.UnwindEvent.TerminateReason;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.call.Continuation;
import dev.stowaway.unwinder.call.Walks;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.personality.FrameAction;
import dev.stowaway.unwinder.personality.Personality;
import dev.stowaway.unwinder.record.ExceptionHeader;
import dev.stowaway.unwinder.record.MeteredPort;
import dev.stowaway.unwinder.record.Records;
import dev.stowaway.unwinder.scheme.Field;
import java.util.List;

/** What any unwind does at one frame: ask its personality, and then leave it or land in it. */
public record FrameUnwinder(
    CallFrame frame, Walks walks, Records records, Personality personality, Terminator terminator) {
  // The locals of the runtime's frame while guest code runs for an unwind.
  static final int EXCEPTION = 0;
  static final int MAY_RETURN = 1;

  /** The language's way to end a program whose exception cannot go on. */
  public interface Terminator {
    void terminate(long record, TerminateReason reason);

    void abort();
  }

  FrameAction examine(InFlight exception, FrameCursor at) {
    long pad = frame.catchAllAt(at.pc());
    return pad != 0
        ? FrameAction.of(Decision.HANDLER, at.pc(), pad, 1)
        : personality.examine(
            at.description(), at.pc(), exception.thrown(), exception.header().library());
  }

  /** Moves past a frame for good. A record that is still in its slot will never be ended. */
  void leave(InFlight exception, FrameCursor at) {
    long slot = at.slot();
    long pc = at.pc();
    walks.toCaller(at);
    if (holdsRecord(slot)) {
      MeteredPort port = records.port();
      long value = port.load(slot);
      long record = port.strip(value);
      if (records.isLive(record) && port.load(record, Field.SLOT) == slot) {
        records.abandon(value, pc);
        if (exception.record() != 0) {
          records.forgetSummary(exception.record());
        }
      }
    }
  }

  /** The scheme has paid for reading this slot already, so this look is not counted. */
  boolean holdsRecord(long slot) {
    MeteredPort port = records.port();
    return slot != 0 && port.isInArena(port.strip(port.peek(slot)));
  }

  /** Enters the landing pad that the personality has chosen, or terminates if it says so. */
  void stopAt(InFlight exception, FrameCursor at, FrameAction action) {
    if (action.decision() == Decision.TERMINATE) {
      leaveReleasedSegment();
      terminator.terminate(exception.record(), TerminateReason.NOEXCEPT);
      return;
    }
    if (action.decision() == Decision.HANDLER) {
      records.setCaughtAs(exception.record(), adjust(exception, action));
    } else if (action.decision() == Decision.UNEXPECTED) {
      records.setCaughtAs(exception.record(), at.pc());
    }
    land(exception, at, action.landingPad(), exception.exception(), action.selector());
  }

  /**
   * With {@code -fsplit-stack}, the cleanup of libgcc's {@code __morestack} gives up the segment
   * that it runs on. The terminate handler would take that segment again and overwrite the
   * runtime's frame, so the frame moves to the segment before.
   */
  private void leaveReleasedSegment() {
    if (walks.tables().code().nameAt(frame.site()).equals("__morestack")) {
      FrameCursor caller = walks.callingFrame();
      walks.toCaller(caller);
      caller.land(caller.pc(), 0, 0);
      frame.enterFrom(caller.resumeAddress());
    }
  }

  /**
   * Calls a personality routine in the guest. Meanwhile the record is stashed in the runtime's
   * frame, so the exception counts as in flight, and the routine is free to throw or switch fibers.
   */
  void askGuest(InFlight exception, FrameCursor at, long routine, int phase, Continuation then) {
    frame.push(then);
    frame.setLocal(EXCEPTION, exception.exception());
    at.save(frame.memory(), frame.context());
    records.countStash();
    records.stash(walks.ownFrame(), exception.record());
    if (records.listening()) {
      records.report(
          new CallPersonality(
              exception.exception(),
              exception.record(),
              at.pc(),
              frame.isa().instructionAddress(routine),
              then == Continuation.PERSONALITY_SEARCHED));
    }
    UnwindAbi abi = UnwindAbi.of(frame.isa());
    frame.call(routine, then, abi.personalityArguments(phase, exception.header(), frame.context()));
  }

  /** The exception for which a personality routine in the guest has just returned. */
  InFlight afterGuest() {
    long exception = frame.local(EXCEPTION);
    return InFlight.of(records.header(exception), records.takeBack(exception));
  }

  /** Enters the landing pad that such a routine has set up in its context. */
  void landAsGuestSaid(InFlight exception, FrameCursor at, boolean handlerFrame) {
    List<Integer> data = frame.isa().calls().landingData();
    long selector = (int) at.register(data.get(1));
    InFlight landing = exception;
    if (exception.header().isCxx()) {
      long caughtAs = selector < 0 ? at.pc() : exception.header().get(Part.ADJUSTED_POINTER);
      records.setCaughtAs(exception.record(), caughtAs);
    } else if (handlerFrame) {
      // Another language's handler calls nothing that would take the record out of the slot.
      records.free(exception.record());
      landing = new InFlight(exception.header(), exception.thrown(), 0);
    } else {
      records.setCaughtAs(exception.record(), 0);
    }
    long pad = frame.isa().instructionAddress(at.resumeAddress());
    land(landing, at, pad, at.register(data.get(0)), selector);
  }

  private void land(InFlight exception, FrameCursor at, long pad, long first, long selector) {
    if (exception.record() != 0) {
      records.countStash();
      records.stash(at, exception.record());
    }
    at.land(pad, first, selector);
    if (records.listening()) {
      records.report(
          new Landing(exception.exception(), exception.record(), at.pc(), at.cfa(), pad, selector));
    }
  }

  private long adjust(InFlight exception, FrameAction action) {
    ExceptionHeader header = exception.header();
    if (!header.isCxx()) {
      return 0;
    }
    long object = header.addressOf(Part.OBJECT);
    long nullMembers = records.port().arena().nullMembers();
    long adjusted =
        action.adjustment().isEmpty()
            ? object
            : action.adjustment().get().apply(frame.memory(), frame.isa(), object, nullMembers);
    header.set(Part.ADJUSTED_POINTER, adjusted);
    return adjusted;
  }
}
