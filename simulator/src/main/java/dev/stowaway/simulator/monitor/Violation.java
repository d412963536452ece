package dev.stowaway.simulator.monitor;

/**
 * An invariant that did not hold. All its text is safe to print.
 *
 * @param detail what was expected, and what happened instead
 * @param event the kind of event at which it showed, such as {@code end-catch}
 */
public record Violation(Invariant invariant, String detail, String event, int thread, Site site) {
  /** Two lines: what went wrong, and where. */
  public String describe() {
    return "%s: %s\n  at %s on thread %d, %s"
        .formatted(invariant.name(), detail, event, thread, site.describe());
  }
}
