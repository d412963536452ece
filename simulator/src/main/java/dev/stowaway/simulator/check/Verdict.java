package dev.stowaway.simulator.check;

import dev.stowaway.abi.Spelling;

/** What one run says about a scheme. */
public enum Verdict {
  /** The scheme handled an exception, kept every invariant, and agreed with the oracle, if any. */
  PASS,
  FAIL,
  /** Nothing went wrong, but the run is no evidence that the scheme is right. */
  INCONCLUSIVE,
  /** The scheme or the program does not exist for this build. */
  NOT_APPLICABLE;

  @Override
  public String toString() {
    return Spelling.key(this);
  }
}
