package dev.stowaway.cli;

/** The exit statuses that are not a guest's own. */
final class Status {
  static final int OK = 0;

  /** A difference or a failure was found. */
  static final int FOUND = 1;

  static final int BAD_INPUT = 2;

  /** No failure was found, but not all could be looked at. */
  static final int INCONCLUSIVE = 3;

  /** Takes the place of {@link #BAD_INPUT} for {@code run}, where a guest may exit with 2. */
  static final int COULD_NOT_RUN = 125;

  private Status() {}
}
