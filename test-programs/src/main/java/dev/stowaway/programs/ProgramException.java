package dev.stowaway.programs;

/**
 * A program could not be read, compiled or run. The message is one line with the cause and the
 * remedy; after a failed compilation the compiler's own words follow it.
 */
public class ProgramException extends RuntimeException {
  public ProgramException(String message) {
    super(message);
  }

  public ProgramException(String message, Throwable cause) {
    super(message, cause);
  }
}
