package dev.stowaway.abi.event;

/**
 * What the exception runtime did.
 *
 * <p>An {@code exception} is the address of its unwind header, and a {@code record} the address of
 * the record of one throw or rethrow. A {@code pc} lies within the call (or the interrupted
 * instruction) in the frame concerned, so it can be looked up as it is. Types are mangled as in
 * {@code type_info::name()}. An address that does not apply, or is not known, is 0.
 */
public sealed interface UnwindEvent extends Event {
  /** A new exception is thrown. The type is empty unless it is a C++ exception. */
  record Throw(long exception, long record, long pc, long object, String type, Origin origin)
      implements UnwindEvent {}

  /** An existing exception is thrown again, by {@code throw;} or from an {@code exception_ptr}. */
  record Rethrow(long exception, long record, long pc, String type, boolean fromPointer)
      implements UnwindEvent {}

  /**
   * The search phase examined a frame.
   *
   * @param callSite the start of the call-site entry that covers {@code pc}
   * @param selector the filter of the action entry that decided
   * @param catchType the type of the chosen handler; empty for {@code catch (...)} and for none
   */
  record SearchFrame(
      long exception,
      long pc,
      long cfa,
      Decision decision,
      long callSite,
      long landingPad,
      long selector,
      String catchType)
      implements UnwindEvent {}

  /** The word at {@code slot} held {@code displaced} and now holds {@code value}, the record. */
  record Stash(long exception, long record, long pc, long slot, long displaced, long value)
      implements UnwindEvent {}

  /** The thread enters a landing pad: a cleanup if the selector is 0, otherwise a handler. */
  record Landing(long exception, long record, long pc, long cfa, long landingPad, long selector)
      implements UnwindEvent {}

  /** A walk looked at a frame's slot, which is 0 if the value was in a register. */
  record SlotTest(long pc, long slot, long value, SlotVerdict verdict) implements UnwindEvent {}

  /** A record was unlinked from {@code slot}, and the displaced {@code value} was put back. */
  record Restore(long exception, long record, long pc, long slot, long value, Destination to)
      implements UnwindEvent {}

  /** A handler took the exception, whose caught part is at {@code adjusted}. */
  record BeginCatch(long exception, long record, long pc, long adjusted) implements UnwindEvent {}

  /** A handler was left. Exception and record are 0 if the runtime found none to end. */
  record EndCatch(long exception, long record, long pc) implements UnwindEvent {}

  /** The guest asked about its state. The answer is an exception, or else a count. */
  record Query(Question question, long pc, long answer) implements UnwindEvent {}

  /** The guest stored into the block of {@code __cxa_get_globals}, which now says this. */
  record WriteGlobals(long pc, long exception, long uncaught) implements UnwindEvent {}

  /** The guest's own personality {@code routine} is asked about the frame at {@code pc}. */
  record CallPersonality(long exception, long record, long pc, long routine, boolean searching)
      implements UnwindEvent {}

  /** The last reference that the runtime held is gone, and it destroys the exception. */
  record Release(long exception, long pc) implements UnwindEvent {}

  /** A record lost its frame before its cleanup or handler had ended, as after a longjmp. */
  record Abandon(long exception, long record, long pc) implements UnwindEvent {}

  /** The terminate handler is about to run. */
  record Terminate(long exception, long pc, TerminateReason reason) implements UnwindEvent {}

  /**
   * A frame with no unwind entry that holds at {@code pc} ended or misled a walk, and may hide a
   * record.
   */
  record BlockedWalk(long pc, String function) implements UnwindEvent {}

  /** Where an exception comes from. */
  enum Origin {
    CXX,
    /** Another language's, through {@code _Unwind_RaiseException}. */
    FOREIGN,
    /** {@code _Unwind_ForcedUnwind}, as from {@code pthread_exit}. */
    FORCED
  }

  /** What a frame's exception table says about one exception. */
  enum Decision {
    /** The function has no exception table. */
    NO_TABLE,
    /** The call has no landing pad. */
    NO_LANDING_PAD,
    /** There are handlers, none matches, and there is nothing to clean up. */
    NO_MATCH,
    CLEANUP,
    HANDLER,
    /** A dynamic exception specification does not allow the type. */
    UNEXPECTED,
    /** The table does not list the call, which is how g++ says {@code noexcept}. */
    TERMINATE
  }

  /** Where a displaced value was put back. */
  enum Destination {
    SLOT,
    /** Into a newer record of the same slot, which stays. */
    NEWER_RECORD,
    /** Into a register, as when an epilogue has already popped the slot. */
    REGISTER
  }

  /** What a guest can ask. */
  enum Question {
    CURRENT_EXCEPTION,
    CURRENT_TYPE,
    UNCAUGHT_COUNT,
    /** The block of {@code __cxa_get_globals}, answered with the current exception. */
    GLOBALS
  }

  /** Why a program terminates. */
  enum TerminateReason {
    NO_HANDLER,
    NOEXCEPT,
    /** {@code throw;} with no current exception. */
    NOTHING_TO_RETHROW,
    /** {@code __cxa_end_cleanup}, which has no argument, found no exception in flight. */
    NOTHING_TO_RESUME,
    /** The unexpected handler returned, or threw what the specification does not allow. */
    UNEXPECTED,
    /** The program called {@code std::terminate}. */
    CALLED,
    /** The program's own runtime does not say why. */
    UNKNOWN
  }
}
