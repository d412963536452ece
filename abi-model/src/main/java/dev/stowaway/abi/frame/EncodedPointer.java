package dev.stowaway.abi.frame;

import dev.stowaway.abi.memory.MemoryReader;

/** A pointer from an unwind table. An indirect one names the word that holds the real address. */
public record EncodedPointer(long address, boolean indirect) {
  public long resolve(MemoryReader memory, int wordSize) {
    return indirect ? memory.read(address, wordSize) : address;
  }
}
