package dev.stowaway.abi.bytes;

import dev.stowaway.abi.StowawayException;

/** A table of the program that breaks its format, or passes one of our limits. */
public final class MalformedException extends StowawayException {
  /**
   * Words the failure.
   *
   * @param table what was being read, such as {@code a.out: .eh_frame}
   */
  public MalformedException(String table, String problem) {
    super(table + ": " + problem + "; rebuild the program or copy it again");
  }
}
