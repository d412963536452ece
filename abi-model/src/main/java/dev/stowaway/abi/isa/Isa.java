package dev.stowaway.abi.isa;

import java.util.Arrays;
import java.util.Optional;

/** An instruction set, described as far as shared algorithms need it. All are little-endian. */
@SuppressWarnings("ImmutableEnumChecker") // The descriptions hold unmodifiable collections.
public enum Isa {
  /** User addresses have 48 bits; a pointer's signature takes the bits above. */
  ARM64("arm64", 8, (1L << 48) - 1, Arm64.REGISTERS, Arm64.CALLS),
  X86_64("x86-64", 8, -1L, X64.REGISTERS, X64.CALLS);

  private final String id;
  private final int wordSize;
  private final long addressMask;
  private final RegisterFile registers;
  private final CallingConvention calls;

  Isa(String id, int wordSize, long addressMask, RegisterFile registers, CallingConvention calls) {
    this.id = id;
    this.wordSize = wordSize;
    this.addressMask = addressMask;
    this.registers = registers;
    this.calls = calls;
  }

  /** Finds an ISA by the spelling that {@link #toString} gives. */
  public static Optional<Isa> named(String id) {
    return Arrays.stream(values()).filter(isa -> isa.id.equals(id)).findFirst();
  }

  public int wordSize() {
    return wordSize;
  }

  /** The address in a code pointer, without its signature. */
  public long stripSignature(long pointer) {
    return pointer & addressMask;
  }

  public RegisterFile registers() {
    return registers;
  }

  public CallingConvention calls() {
    return calls;
  }

  @Override
  public String toString() {
    return id;
  }
}
