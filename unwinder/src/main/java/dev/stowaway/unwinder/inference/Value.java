package dev.stowaway.unwinder.inference;

import dev.stowaway.abi.frame.FrameExpression;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.Objects;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a register holds, in terms of the state at which an analysis began: a register, a word of
 * memory or nothing, plus an offset.
 *
 * @param register a DWARF number, or {@link #NO_REGISTER}
 * @param address where the word was loaded from, if it was
 */
record Value(int register, @Nullable Value address, long offset) {
  static final int NO_REGISTER = -1;

  static Value of(int register) {
    return new Value(register, null, 0);
  }

  static Value constant(long value) {
    return new Value(NO_REGISTER, null, value);
  }

  static Value at(Value address) {
    return new Value(NO_REGISTER, address, 0);
  }

  Value plus(long amount) {
    return new Value(register, address, offset + amount);
  }

  boolean isConstant() {
    return register == NO_REGISTER && address == null;
  }

  /** Whether this is a word of memory, with nothing added. */
  boolean isLoaded() {
    return address != null && offset == 0;
  }

  /** Whether the two differ only by a constant. */
  boolean hasBaseOf(Value other) {
    return register == other.register && Objects.equals(address, other.address);
  }

  int loads() {
    return address == null ? 0 : 1 + address.loads();
  }

  /** The register that all else is computed from. */
  int root() {
    return address == null ? register : address.root();
  }

  /** This value as an expression of a row, which reads words of the given size. */
  FrameExpression on(int wordSize) {
    return (registers, memory, cfa) -> evaluate(registers, memory, wordSize);
  }

  private long evaluate(IntToLongFunction registers, MemoryReader memory, int wordSize) {
    if (address != null) {
      return memory.read(address.evaluate(registers, memory, wordSize), wordSize) + offset;
    }
    return register == NO_REGISTER ? offset : registers.applyAsLong(register) + offset;
  }
}
