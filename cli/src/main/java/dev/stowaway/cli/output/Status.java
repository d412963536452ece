package dev.stowaway.cli.output;

/** The exit statuses that are not a guest's own. */
public final class Status {
  public static final int OK = 0;

  /** A difference or a failure was found. */
  public static final int FOUND = 1;

  public static final int BAD_INPUT = 2;

  /** No failure was found, but a budget ran out or a trace was cut short. */
  public static final int INCONCLUSIVE = 3;

  /** For {@code run --monitor}. */
  public static final int BROKEN_INVARIANT = 123;

  /** Takes the place of {@link #BAD_INPUT} for {@code run}, where a guest may exit with 2. */
  public static final int COULD_NOT_RUN = 125;

  /** An output file is a pipe whose reader has gone: what a shell shows for SIGPIPE. */
  public static final int CLOSED_PIPE = 141;

  private Status() {}
}
