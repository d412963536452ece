package dev.stowaway.unwinder.frames;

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
 */
public record Finding(
    Decision decision,
    long callSite,
    long landingPad,
    long selector,
    String catchType,
    Optional<Adjustment> adjustment,
    Optional<Action.Specification> violated) {

  /** A finding that names no type. */
  public static Finding of(Decision decision, long callSite, long landingPad, long selector) {
    return new Finding(
        decision, callSite, landingPad, selector, "", Optional.empty(), Optional.empty());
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
