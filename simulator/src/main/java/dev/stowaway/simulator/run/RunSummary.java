package dev.stowaway.simulator.run;

import dev.stowaway.abi.event.Outcome;
import java.util.Optional;

/**
 * How a run ended, and what the exception runtime did in it.
 *
 * @param untested why the run says nothing about its scheme, if it does not; safe to print
 * @param missedRuntime whether that is because a runtime of the program's own took the throws
 */
public record RunSummary(
    Outcome outcome, RuntimeCounts statistics, Optional<String> untested, boolean missedRuntime) {
  public int status() {
    return outcome.status();
  }
}
