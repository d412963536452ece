package dev.stowaway.abi.cfi;

import dev.stowaway.abi.frame.FrameExpression;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntToLongFunction;

/** A decoded DWARF expression. */
record DwarfExpression(Isa isa, List<ExpressionOperation> operations) implements FrameExpression {
  @Override
  public long evaluate(IntToLongFunction registers, MemoryReader memory, OptionalLong cfa) {
    return new StackMachine(isa.wordSize(), registers, memory).run(operations, cfa);
  }

  @Override
  public String toString() {
    return ExpressionText.of(isa, operations);
  }
}
