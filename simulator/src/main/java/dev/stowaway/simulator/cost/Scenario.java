package dev.stowaway.simulator.cost;

import dev.stowaway.abi.Spelling;

/** Something that the probe program does at each of several stack depths. */
public enum Scenario {
  THROW("throw through N frames, and catch"),
  CLEANUP("throw through N frames with a destructor each, and catch"),
  RETHROW("throw; and catch, N frames under the handler"),
  CURRENT("std::current_exception(), N frames under the handler"),
  CERR("write to std::cerr at depth N, with no exception anywhere"),
  CERR_IN_HANDLER("write to std::cerr, N frames under a handler"),
  CERR_IN_CLEANUP("write to std::cerr, N frames under a destructor that an exception runs");

  private final String description;

  Scenario(String description) {
    this.description = description;
  }

  public String description() {
    return description;
  }

  /** Its name in reports, and as the probe's argument. */
  public String key() {
    return Spelling.key(this);
  }
}
