package dev.stowaway.unwinder.inference;

import dev.stowaway.abi.isa.Arm;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * 32-bit ARM: conditions, A32, and the encodings that A32 shares with Thumb-2 (Armv7-A Architecture
 * Reference Manual, chapter A5).
 */
record ArmDecoder(MemoryReader code) implements InstructionDecoder {
  private static final int LENGTH = Integer.BYTES;
  private static final int IP = 12;

  @Override
  public List<Integer> callLengths(long returnAddress) {
    return (returnAddress & Arm.THUMB_BIT) == 0 ? List.of(LENGTH) : List.of(LENGTH, Short.BYTES);
  }

  @Override
  public Flow execute(PathState path) {
    boolean thumb = (path.pointer & Arm.THUMB_BIT) != 0;
    long address = path.pointer & ~Arm.THUMB_BIT;
    int condition =
        thumb ? ThumbDecoder.condition(path) : (int) (code.read(address, LENGTH) >>> 28);
    // A condition and its opposite differ in the lowest bit, and hold for a run of instructions.
    if (condition >= PathState.ALWAYS) {
      path.assumed = PathState.ALWAYS;
    } else if (condition / 2 != path.assumed / 2) {
      path.assumed = condition;
      return Flow.of(Flow.Kind.FORK, 0);
    }
    boolean skipped = condition < PathState.ALWAYS && condition != path.assumed;
    if (thumb) {
      return new ThumbDecoder(code, path).execute(skipped);
    }
    return skipped
        ? Flow.of(Flow.Kind.NEXT, LENGTH)
        : execute(path, new Encoding(code.read(address, LENGTH)));
  }

  private static Flow execute(PathState path, Encoding word) {
    long target = path.pointer + 2 * LENGTH + word.signed(0, 24) * LENGTH;
    if (word.is(0xfe00_0000L, 0xfa00_0000L)) { // blx to Thumb code
      return new Flow(Flow.Kind.CALL, LENGTH, target + (word.bit(24) ? 2 : 0) + Arm.THUMB_BIT);
    } else if (word.field(28, 4) == 15) { // vector instructions, hints and barriers
      return Flow.of(Flow.Kind.NEXT, LENGTH);
    } else if (word.is(0x0e00_0000, 0x0a00_0000)) {
      return new Flow(word.bit(24) ? Flow.Kind.CALL : Flow.Kind.JUMP, LENGTH, target);
    } else if (word.is(0x0fff_ffd0, 0x012f_ff10)) {
      return branchToRegister(path, word.bit(5), word.field(0, 4), LENGTH);
    } else if (word.is(0x0ff0_00f0, 0x07f0_00f0) || word.is(0x0ff0_00f0, 0x0120_0070)) {
      return Flow.of(Flow.Kind.TRAP, LENGTH); // udf, bkpt
    } else if (word.is(0x0e00_0000, 0x0800_0000)) {
      return transferMultiple(path, word);
    } else if (word.is(0x0f00_0000, 0x0f00_0000)) { // svc
      path.clobber(0);
    } else if (word.is(0x0c00_0000, 0x0c00_0000)) {
      coprocessor(path, word);
    } else if (word.is(0x0e00_0000, 0x0400_0000)) {
      boolean writeBack = !word.bit(24) || word.bit(21);
      Value address = index(path, word, word.field(0, 12), word.bit(24), word.bit(23), writeBack);
      path.transfer(word.bit(20), word.field(12, 4), word.bit(22) ? null : address);
      return afterLoad(word, word.field(16, 4));
    } else if (word.is(0x0e00_0010, 0x0600_0000)) { // ldr, str with a register offset
      path.transfer(word.bit(20), word.field(12, 4), null);
      return afterLoad(word, Arm.PC);
    } else if (word.is(0x0e50_00d0, 0x0040_00d0)) { // ldrd, strd
      int offset = word.field(8, 4) << 4 | word.field(0, 4);
      boolean writeBack = !word.bit(24) || word.bit(21);
      Value address = index(path, word, offset, word.bit(24), word.bit(23), writeBack);
      transferPair(path, !word.bit(5), word.field(12, 4), word.field(12, 4) + 1, address);
    } else {
      return compute(path, word);
    }
    return Flow.of(Flow.Kind.NEXT, LENGTH);
  }

  private static Flow compute(PathState path, Encoding word) {
    int target = word.field(12, 4);
    int source = word.field(16, 4);
    long immediate = Integer.rotateRight(word.field(0, 8), 2 * word.field(8, 4));
    if (word.is(0x0e00_0090, 0x0000_0090) || word.is(0x0e00_0010, 0x0600_0010)) {
      // Multiplications and media instructions have their result in either field.
      IntStream.of(target, source).filter(each -> each < Arm.SP).forEach(path::clobber);
      return Flow.of(Flow.Kind.NEXT, LENGTH);
    } else if (word.is(0x0d90_0000, 0x0110_0000) || word.is(0x0db0_f000, 0x0120_f000)) {
      return Flow.of(Flow.Kind.NEXT, LENGTH); // comparisons, msr and hints
    } else if (word.is(0x0fef_0ff0, 0x01a0_0000)) { // mov
      if (target == Arm.PC) {
        return branchToRegister(path, false, word.field(0, 4), LENGTH);
      }
      path.assign(target, word.field(0, 4), 0);
    } else if (word.is(0x0fe0_0000, 0x0280_0000)) {
      path.assign(target, source, immediate);
    } else if (word.is(0x0fe0_0000, 0x0240_0000)) {
      path.assign(target, source, -immediate);
    } else {
      path.clobber(target);
    }
    return Flow.of(target == Arm.PC ? Flow.Kind.COMPUTED : Flow.Kind.NEXT, LENGTH);
  }

  /** {@code bx} or {@code blx}. */
  static Flow branchToRegister(PathState path, boolean link, int register, int length) {
    path.assign(Arm.PC, register, 0);
    if (link) {
      return Flow.of(Flow.Kind.CALL, length);
    }
    return Flow.of(register == Arm.LR ? Flow.Kind.RETURN : Flow.Kind.COMPUTED, length);
  }

  /** A load of the program counter returns, unless it reads a linkage table or a jump table. */
  static Flow afterLoad(Encoding word, int base) {
    if (!word.bit(20) || word.field(12, 4) != Arm.PC) {
      return Flow.of(Flow.Kind.NEXT, LENGTH);
    }
    return switch (base) {
      case Arm.SP -> Flow.of(Flow.Kind.RETURN, LENGTH);
      case IP -> Flow.of(Flow.Kind.TAIL_CALL, LENGTH);
      default -> Flow.of(Flow.Kind.COMPUTED, LENGTH);
    };
  }

  /** The address of an access by a base register and an immediate. */
  static @Nullable Value index(
      PathState path, Encoding word, long offset, boolean before, boolean up, boolean writeBack) {
    int base = word.field(16, 4);
    long step = up ? offset : -offset;
    Value address = path.sum(base, before ? step : 0);
    if (writeBack) {
      path.assign(base, base, step);
    }
    return address;
  }

  static void transferPair(
      PathState path, boolean isLoad, int first, int second, @Nullable Value address) {
    path.transfer(isLoad, first, address);
    path.transfer(isLoad, second, address == null ? null : address.plus(Integer.BYTES));
  }

  /** {@code ldm} and {@code stm}, and so {@code pop} and {@code push}. */
  static Flow transferMultiple(PathState path, Encoding word) {
    int base = word.field(16, 4);
    long size = (long) Integer.bitCount(word.field(0, 16)) * Integer.BYTES;
    boolean up = word.bit(23);
    Value address = path.sum(base, (up ? 0 : -size) + (word.bit(24) == up ? Integer.BYTES : 0));
    if (word.bit(21)) {
      path.assign(base, base, up ? size : -size);
    }
    for (int register = 0; register <= Arm.PC; register++) {
      if (word.bit(register)) {
        path.transfer(word.bit(20), register, address);
        address = address == null ? null : address.plus(Integer.BYTES);
      }
    }
    return Flow.of(word.bit(20) && word.bit(Arm.PC) ? Flow.Kind.RETURN : Flow.Kind.NEXT, LENGTH);
  }

  /** The floating-point instructions that change an integer register, such as {@code vpush}. */
  static void coprocessor(PathState path, Encoding word) {
    if (word.is(0x0ff0_0000, 0x0c50_0000)) { // vmov to two registers
      path.clobber(word.field(12, 4));
      path.clobber(word.field(16, 4));
    } else if (word.is(0x0e20_0000, 0x0c20_0000)) {
      index(path, word, (long) word.field(0, 8) * Integer.BYTES, true, word.bit(23), true);
    } else if (word.is(0x0f10_0010, 0x0e10_0010)) { // vmov to one
      path.clobber(word.field(12, 4));
    }
  }
}
