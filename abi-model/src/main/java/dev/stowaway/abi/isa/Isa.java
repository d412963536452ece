package dev.stowaway.abi.isa;

import java.util.Arrays;
import java.util.Optional;
import org.apiguardian.api.API;

/** An instruction set, described as far as shared algorithms need it. All are little-endian. */
@SuppressWarnings("ImmutableEnumChecker") // The descriptions hold unmodifiable collections.
@API(status = API.Status.STABLE)
public enum Isa {
  /** AArch64. User addresses have 48 bits; a pointer's signature takes the bits above. */
  ARM64("arm64", 8, (1L << 48) - 1, Arm64.REGISTERS, Arm64.CALLS, ExceptionAbi.ITANIUM, 0),
  /** x86-64 with the System V ABI. */
  X86_64("x86-64", 8, -1L, X64.REGISTERS, X64.CALLS, ExceptionAbi.ITANIUM, 0),
  /** ARM and Thumb-2 code on Linux. */
  ARM("arm", 4, 0xffff_ffffL, Arm.REGISTERS, Arm.CALLS, ExceptionAbi.EHABI, Arm.THUMB_BIT),
  /** Thumb-2 code with no operating system. */
  CORTEX_M(
      "cortex-m", 4, 0xffff_ffffL, Arm.REGISTERS, Arm.CALLS, ExceptionAbi.EHABI, Arm.THUMB_BIT);

  private final String id;
  private final int wordSize;
  private final long addressMask;
  private final RegisterFile registers;
  private final CallingConvention calls;
  private final ExceptionAbi exceptionAbi;
  private final long modeBits;

  Isa(
      String id,
      int wordSize,
      long addressMask,
      RegisterFile registers,
      CallingConvention calls,
      ExceptionAbi exceptionAbi,
      long modeBits) {
    this.id = id;
    this.wordSize = wordSize;
    this.addressMask = addressMask;
    this.registers = registers;
    this.calls = calls;
    this.exceptionAbi = exceptionAbi;
    this.modeBits = modeBits;
  }

  /** Finds an ISA by the spelling that {@link #toString} gives. */
  public static Optional<Isa> named(String id) {
    return Arrays.stream(values()).filter(isa -> isa.id.equals(id)).findFirst();
  }

  /** The size of a pointer, in bytes. */
  public int wordSize() {
    return wordSize;
  }

  /** A code pointer without its signature. It keeps its {@link #modeBits}. */
  public long stripSignature(long pointer) {
    return pointer & addressMask;
  }

  /** The bits of a code pointer that choose an instruction set: the Thumb bit, or none. */
  public long modeBits() {
    return modeBits;
  }

  /** Where the instruction is that a code pointer leads to. */
  public long instructionAddress(long pointer) {
    return pointer & ~modeBits;
  }

  /** An address within the call that left a return address, which may be in the next function. */
  public long withinCall(long returnAddress) {
    return instructionAddress(returnAddress) - 1;
  }

  /** The bytes that a register takes when it is saved. */
  public int sizeOf(int register) {
    return register >= registers.firstDouble() ? Double.BYTES : wordSize;
  }

  /** The standard for its unwind tables. */
  public ExceptionAbi exceptionAbi() {
    return exceptionAbi;
  }

  /** Its registers, by DWARF number. */
  public RegisterFile registers() {
    return registers;
  }

  /** What its registers do in a call. */
  public CallingConvention calls() {
    return calls;
  }

  /** Its spelling on the command line and in files, such as {@code x86-64}. */
  @Override
  public String toString() {
    return id;
  }
}
