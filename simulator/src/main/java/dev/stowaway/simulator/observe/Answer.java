package dev.stowaway.simulator.observe;

/** The ways in which a runtime says what the current exception is. */
public enum Answer {
  /** By what {@code throw;} throws. */
  RETHROWN,
  /** By the result of a query. */
  QUERIED
}
