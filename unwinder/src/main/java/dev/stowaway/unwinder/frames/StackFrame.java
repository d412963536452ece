package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.frame.FrameDescription;
import java.util.List;
import java.util.Optional;

/**
 * A frame as it stood when it was inspected.
 *
 * @param pc an address within its current instruction
 * @param description empty for a frame that no table covers, which is the last one of its stack
 * @param slot where its return address is in memory, or 0
 * @param slotValue what is there, or in the register that stands in for it
 * @param returnAddress where it really returns to, without a signature
 * @param saved its caller's registers that it keeps in memory, apart from the return address
 */
public record StackFrame(
    long pc,
    long stackPointer,
    long cfa,
    Optional<FrameDescription> description,
    long slot,
    long slotValue,
    long returnAddress,
    List<SavedRegister> saved) {

  /** A register by its DWARF number, and where it is saved. */
  public record SavedRegister(int register, long address, long value) {}
}
