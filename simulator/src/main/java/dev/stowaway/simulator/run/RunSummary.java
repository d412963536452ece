package dev.stowaway.simulator.run;

import dev.stowaway.abi.event.Outcome;

/** How a run ended, and what the exception runtime did in it. */
public record RunSummary(Outcome outcome, RuntimeCounts statistics) {
  public int status() {
    return outcome.status();
  }
}
