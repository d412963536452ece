package dev.stowaway.simulator.observe;

import java.util.Map;

/**
 * A frame as it was before a runtime could borrow any of its words.
 *
 * @param pc an address in its function
 * @param stackPointer the one that its landing pads have
 * @param slot where its return address is in memory, or 0
 * @param words those that a walk past it needs, by address
 */
public record GuestFrame(
    long pc, long stackPointer, long cfa, long slot, long returnAddress, Map<Long, Long> words) {
  /** Where a word lies, in relation to this frame. */
  public String placeOf(long address) {
    if (address < stackPointer) {
      return (stackPointer - address) + " bytes under that frame's stack pointer";
    }
    return address < cfa ? "in that frame" : "above that frame";
  }
}
