package dev.stowaway.abi.ehabi;

import java.util.List;

/**
 * A frame unwinding instruction (EHABI, "Frame unwinding instructions"). Together they undo a
 * prologue on a virtual stack pointer, vsp, which starts as sp and ends as the caller's.
 */
public sealed interface Opcode {
  /** vsp = vsp + bytes. */
  record Advance(long bytes) implements Opcode {}

  /** vsp = a core register. */
  record SetFrom(int register) implements Opcode {}

  /**
   * Loads registers from vsp upwards.
   *
   * @param registers DWARF numbers, rising
   * @param size the bytes of each
   * @param padding what follows the last: FSTMFDX stores a format word there
   */
  record Pop(List<Integer> registers, int size, int padding) implements Opcode {}

  /** Passes what no unwinder of ours follows: Wireless MMX registers, an authentication code. */
  record Discard(int bytes) implements Opcode {}

  /** The frame must not be unwound. */
  record Refuse() implements Opcode {}

  /** The end, after which the return address is in lr unless pc has been popped. */
  record Finish() implements Opcode {}
}
