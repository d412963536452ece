package dev.stowaway.emulator.cortexm;

/**
 * A block of 32-bit memory-mapped registers. It is called in mid-instruction, so it only changes
 * its own state. The CPU stops after that instruction, and the board acts on the change.
 */
interface Device {
  /** What {@link #read} gives where no register is modelled. */
  long ABSENT = -1;

  /** The unsigned value of the register at a word's address, or {@link #ABSENT}. */
  long read(int address);

  /**
   * Returns false where no register is modelled.
   *
   * @param value is 0 outside the mask
   * @param mask the bits of the bytes that are written
   */
  boolean write(int address, int value, int mask);

  /** A register's value after a write to some of its bytes. */
  static int merge(int old, int value, int mask) {
    return (old & ~mask) | value;
  }

  static int bit(int position, boolean set) {
    return set ? 1 << position : 0;
  }

  static boolean isSet(long value, int position) {
    return (value >> position & 1) != 0;
  }
}
