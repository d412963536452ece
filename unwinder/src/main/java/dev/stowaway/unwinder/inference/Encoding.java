package dev.stowaway.unwinder.inference;

import static dev.stowaway.abi.bytes.Cursor.signExtend;

/** The bits of one ARM instruction. */
record Encoding(long bits) {
  boolean is(long mask, long pattern) {
    return (bits & mask) == pattern;
  }

  boolean bit(int index) {
    return field(index, 1) != 0;
  }

  int field(int lowest, int width) {
    return (int) (bits >>> lowest) & ((1 << width) - 1);
  }

  long signed(int lowest, int width) {
    return signExtend(field(lowest, width), width);
  }
}
