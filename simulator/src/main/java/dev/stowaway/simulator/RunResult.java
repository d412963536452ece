package dev.stowaway.simulator;

import dev.stowaway.abi.event.Outcome;

/**
 * How a run ended, and what the exception runtime did in it.
 *
 * @param outcome tells an exit from a crash or a limit
 * @param statistics what the runtime did until then
 */
public record RunResult(Outcome outcome, Statistics statistics) {
  /** The guest's exit status, or 128 + signal, or 124 at a limit, or 125 if it could not go on. */
  public int status() {
    return outcome.status();
  }
}
