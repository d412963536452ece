package dev.stowaway.simulator.check;

import dev.stowaway.abi.Spelling;

/** What one run says about a scheme. */
public enum Verdict {
  /** The program gave the oracle's output and status, and every invariant held. */
  PASS,
  FAIL,
  /** A budget ran out, or there is no oracle, and nothing had gone wrong until then. */
  INCONCLUSIVE,
  /** The scheme or the program does not exist for this build. */
  NOT_APPLICABLE;

  @Override
  public String toString() {
    return Spelling.key(this);
  }
}
