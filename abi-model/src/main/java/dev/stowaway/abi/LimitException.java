package dev.stowaway.abi;

/** Something needs more than it may have. In a run, that ends it with a limit reached. */
public final class LimitException extends StowawayException {
  public LimitException(String message) {
    super(message);
  }
}
