package dev.stowaway.simulator.monitor;

import dev.stowaway.abi.guest.ExecutionContext;

/**
 * An invariant that did not hold. All its text is safe to print.
 *
 * @param detail what was expected, and what happened instead
 * @param event the kind of event at which it showed, such as {@code end-catch}
 */
public record Violation(
    Invariant invariant, String detail, String event, ExecutionContext context, Site site) {
  public int thread() {
    return context.thread();
  }

  /** Two lines: what went wrong, and where. */
  public String describe() {
    return "%s: %s\n  at %s on %s, %s"
        .formatted(invariant.name(), detail, event, context.describe(), site.describe());
  }
}
