package dev.stowaway.cli;

/** The exit statuses that are not a guest's own. */
final class Status {
  static final int OK = 0;

  /** A difference or a failure was found. */
  static final int FOUND = 1;

  static final int BAD_INPUT = 2;

  /** No failure was found, but a budget ran out or a trace was cut short. */
  static final int INCONCLUSIVE = 3;

  /** For {@code run --monitor}. */
  static final int BROKEN_INVARIANT = 123;

  /** Takes the place of {@link #BAD_INPUT} for {@code run}, where a guest may exit with 2. */
  static final int COULD_NOT_RUN = 125;

  /** An output file is a pipe whose reader has gone: what a shell shows for SIGPIPE. */
  static final int CLOSED_PIPE = 141;

  private Status() {}
}
