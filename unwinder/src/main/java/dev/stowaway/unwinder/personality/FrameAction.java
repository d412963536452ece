package dev.stowaway.unwinder.personality;

import dev.stowaway.abi.event.UnwindEvent.Decision;
import dev.stowaway.abi.lsda.Action;
import dev.stowaway.abi.rtti.Adjustment;
import java.util.Optional;

/**
 * What one call site does with one type of exception.
 *
 * @param callSite the start of the call-site entry, or 0
 * @param catchType the mangled type of the chosen handler, or empty
 * @param adjustment from the thrown object to what that handler receives
 * @param violated the exception specification that does not allow the type
 * @param guestRoutine the personality routine that must be asked in the guest instead, or 0
 */
public record FrameAction(
    Decision decision,
    long callSite,
    long landingPad,
    long selector,
    String catchType,
    Optional<Adjustment> adjustment,
    Optional<Action.Specification> violated,
    long guestRoutine) {

  /** An action that names no type. */
  public static FrameAction of(Decision decision, long callSite, long landingPad, long selector) {
    return new FrameAction(
        decision, callSite, landingPad, selector, "", Optional.empty(), Optional.empty(), 0);
  }

  static FrameAction askGuest(long routine) {
    return new FrameAction(
        Decision.NO_MATCH, 0, 0, 0, "", Optional.empty(), Optional.empty(), routine);
  }

  /** Whether the search phase ends here. */
  public boolean endsSearch() {
    return decision == Decision.HANDLER
        || decision == Decision.UNEXPECTED
        || decision == Decision.TERMINATE;
  }

  /** Whether the cleanup phase stops here. */
  public boolean stopsUnwinding() {
    return decision == Decision.CLEANUP || endsSearch();
  }
}
