package dev.stowaway.abi.frame;

import dev.stowaway.abi.memory.MemoryReader;
import java.util.OptionalLong;
import java.util.function.IntToLongFunction;

/** A computation on a frame's registers and on memory. Its {@code toString} is for people. */
public interface FrameExpression {
  /**
   * Computes the value.
   *
   * @param registers the frame's registers by DWARF number
   * @param cfa what is on the stack at the start: the CFA, except when that is being computed
   */
  long evaluate(IntToLongFunction registers, MemoryReader memory, OptionalLong cfa);
}
