package dev.stowaway.abi.memory;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.StowawayException;

/** An access to guest memory that is not mapped. */
public final class MemoryFault extends StowawayException {
  private final long address;

  public MemoryFault(long address) {
    super("no guest memory at " + hex(address));
    this.address = address;
  }

  public long address() {
    return address;
  }
}
