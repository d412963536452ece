package dev.stowaway.emulator.cpu;

import dev.stowaway.abi.AddressRange;

/** Follows the guest a basic block at a time. It may only look. Addresses have the Thumb bit. */
public interface BlockObserver {
  /** A block is about to run, and the registers are those before its first instruction. */
  default void entering(long pointer) {}

  /** The block that was last entered has run this far. The registers are those after it. */
  void ran(AddressRange code);
}
