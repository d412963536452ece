package dev.stowaway.simulator.monitor;

/**
 * A frame, known by its CFA and the address that it returns to.
 *
 * @param pc an address in its function
 * @param slot where its return address is in memory, or 0
 */
record GuestFrame(long pc, long stackPointer, long cfa, long slot, long returnAddress) {
  /** Where a word lies, in relation to this frame. */
  String placeOf(long address) {
    if (address < stackPointer) {
      return (stackPointer - address) + " bytes under that frame's stack pointer";
    }
    return address < cfa ? "in that frame" : "above that frame";
  }
}
