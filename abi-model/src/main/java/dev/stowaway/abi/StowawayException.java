package dev.stowaway.abi;

/**
 * A failure that the user can act on. The message is one line that names the cause and the remedy,
 * and is shown without a stack trace.
 */
public class StowawayException extends RuntimeException {
  public StowawayException(String message) {
    super(message);
  }

  public StowawayException(String message, Throwable cause) {
    super(message, cause);
  }
}
