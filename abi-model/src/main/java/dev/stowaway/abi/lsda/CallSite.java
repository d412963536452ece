package dev.stowaway.abi.lsda;

import dev.stowaway.abi.AddressRange;
import java.util.List;

/**
 * Code that may throw, and what its function does about it.
 *
 * @param landingPad 0 if the exception just passes through
 * @param actions in the order in which they are tried; none means that a landing pad only cleans up
 */
public record CallSite(AddressRange range, long landingPad, List<Action> actions) {
  public CallSite {
    actions = List.copyOf(actions);
  }
}
