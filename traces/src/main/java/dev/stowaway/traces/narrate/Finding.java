package dev.stowaway.traces.narrate;

import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.state.TraceState;

/** What the search finds in a frame, in the terms of the source and not of the exception table. */
public enum Finding {
  NO_TABLE,
  NO_LANDING_PAD,
  /** There are handlers, and none matches. */
  NO_MATCH,
  CLEANUP,
  CLEANUP_AND_NO_MATCH,
  /** The source has a handler for the call, and the binary has not. */
  REMOVED_HANDLER,
  HANDLER,
  UNEXPECTED,
  NOEXCEPT,
  /** The call is a destructor's, which runs for another exception. */
  UNWINDING;

  /** Apply the event to the state first. */
  public static Finding of(TraceState state, UnwindEvent.SearchFrame event) {
    if (state.propagations().isBarrier(event)) {
      return state.propagations().unwindingIn(event.cfa()).isPresent() ? UNWINDING : NOEXCEPT;
    } else if (state.code(event.pc()).map(Note.Code::removedHandler).isPresent()
        && event.selector() == 0) {
      return REMOVED_HANDLER;
    }
    boolean catches = state.actionsAt(event.pc()).stream().anyMatch(each -> each.selector() > 0);
    return switch (event.decision()) {
      case NO_TABLE -> NO_TABLE;
      case NO_LANDING_PAD -> NO_LANDING_PAD;
      case NO_MATCH -> NO_MATCH;
      case CLEANUP -> catches ? CLEANUP_AND_NO_MATCH : CLEANUP;
      case HANDLER -> HANDLER;
      case UNEXPECTED -> UNEXPECTED;
      case TERMINATE -> NOEXCEPT;
    };
  }
}
