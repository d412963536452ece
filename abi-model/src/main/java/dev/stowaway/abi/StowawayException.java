package dev.stowaway.abi;

import org.apiguardian.api.API;

/**
 * A failure that the user can act on. The message is one line that names the cause and the remedy,
 * and is shown without a stack trace.
 */
@API(status = API.Status.STABLE)
public class StowawayException extends RuntimeException {
  /** A failure that Stowaway or a scheme found itself. */
  public StowawayException(String message) {
    super(message);
  }

  /** A failure that another exception caused. */
  public StowawayException(String message, Throwable cause) {
    super(message, cause);
  }
}
