package dev.stowaway.unwinder.inference;

import static dev.stowaway.abi.bytes.Cursor.signExtend;

import dev.stowaway.abi.isa.Arm;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.stream.IntStream;

/** One instruction of T32 (Armv7-M Architecture Reference Manual, chapter A5). */
record ThumbDecoder(MemoryReader code, PathState path) {
  private static final int NARROW = Short.BYTES;
  private static final int WIDE = Integer.BYTES;
  private static final int SEMIHOSTING = 0xbeab;

  /** The condition that an IT block puts on the path's next instruction. */
  static int condition(PathState path) {
    return path.itState == 0 ? PathState.ALWAYS : path.itState >> 4;
  }

  Flow execute(boolean skipped) {
    // ITAdvance, of section A7.3.3.
    path.itState = (path.itState & 7) == 0 ? 0 : (path.itState & 0xe0) | (path.itState << 1 & 0x1f);
    long address = path.pointer & ~Arm.THUMB_BIT;
    long first = code.read(address, NARROW);
    boolean wide = first >= 0xe800;
    if (skipped) {
      return Flow.of(Flow.Kind.NEXT, wide ? WIDE : NARROW);
    }
    return wide
        ? wide(new Encoding(first << Short.SIZE | code.read(address + NARROW, NARROW)))
        : narrow(new Encoding(first));
  }

  private Flow narrow(Encoding half) {
    int low = half.field(0, 3);
    int middle = half.field(3, 3);
    int high = half.field(8, 3);
    int immediate = half.field(0, 8);
    switch (half.field(11, 5)) {
      case 0 -> path.set(low, half.field(6, 5) == 0 ? path.get(middle) : null); // movs, lsls
      case 3 -> {
        int amount = half.bit(9) ? -half.field(6, 3) : half.field(6, 3);
        path.set(low, half.bit(10) ? path.sum(middle, amount) : null);
      }
      case 4 -> path.set(high, Value.constant(immediate));
      case 5, 14, 16 -> {} // cmp, strb, strh
      case 6 -> path.assign(high, high, immediate);
      case 7 -> path.assign(high, high, -immediate);
      case 8 -> {
        return withRegisters(half);
      }
      case 9 -> { // ldr of a literal, which is how Armv6-M gets the size of a large frame
        long literal = ((path.pointer + WIDE) & -WIDE) + 4L * immediate;
        path.set(high, Value.constant(signExtend(code.read(literal, WIDE), Integer.SIZE)));
      }
      case 10, 11 -> path.transfer(half.field(9, 3) > 2, low, null);
      case 12, 13 -> path.transfer(half.bit(11), low, path.sum(middle, 4L * half.field(6, 5)));
      case 18, 19 -> path.transfer(half.bit(11), high, path.sum(Arm.SP, 4L * immediate));
      case 20 -> path.clobber(high); // adr
      case 21 -> path.assign(high, Arm.SP, 4L * immediate);
      case 22, 23 -> {
        return miscellaneous(half);
      }
      case 24, 25 -> {
        return asWide((half.bit(11) ? 0xe8b0_0000L : 0xe8a0_0000L) | high << 16 | immediate);
      }
      case 26, 27 -> {
        return conditional(half);
      }
      case 28 -> {
        return new Flow(Flow.Kind.JUMP, NARROW, relative(2 * half.signed(0, 11)));
      }
      default -> path.clobber(low);
    }
    return Flow.of(Flow.Kind.NEXT, NARROW);
  }

  private Flow withRegisters(Encoding half) {
    int target = half.field(7, 1) << 3 | half.field(0, 3);
    int source = half.field(3, 4);
    if (half.is(0xff00, 0x4700) || half.is(0xff87, 0x4687)) { // bx, blx, mov pc
      return ArmDecoder.branchToRegister(path, half.is(0xff80, 0x4780), source, NARROW);
    } else if (half.is(0xff00, 0x4600)) {
      path.assign(target, source, 0);
    } else if (half.is(0xff00, 0x4400)) {
      path.add(target, target, 1, source);
      return Flow.of(target == Arm.PC ? Flow.Kind.COMPUTED : Flow.Kind.NEXT, NARROW);
    } else if (!half.bit(10) && !half.is(0xffc0, 0x4200) && !half.is(0xff80, 0x4280)) {
      path.clobber(half.field(0, 3)); // all but tst, cmp and cmn
    }
    return Flow.of(Flow.Kind.NEXT, NARROW);
  }

  private Flow miscellaneous(Encoding half) {
    if (half.is(0xff00, 0xb000)) {
      path.assign(Arm.SP, Arm.SP, (half.bit(7) ? -4L : 4L) * half.field(0, 7));
    } else if (half.is(0xf500, 0xb100)) { // cbz, cbnz
      return new Flow(
          Flow.Kind.BRANCH, NARROW, relative(half.field(9, 1) << 6 | half.field(3, 5) << 1));
    } else if (half.is(0xfe00, 0xb400)) { // push
      return asWide(0xe92d_0000L | half.field(8, 1) << Arm.LR | half.field(0, 8));
    } else if (half.is(0xfe00, 0xbc00)) { // pop
      return asWide(0xe8bd_0000L | half.field(8, 1) << Arm.PC | half.field(0, 8));
    } else if (half.bits() == SEMIHOSTING) {
      path.clobber(0);
    } else if (half.is(0xff00, 0xbe00)) { // bkpt
      return Flow.of(Flow.Kind.TRAP, NARROW);
    } else if (half.is(0xff00, 0xbf00) && half.field(0, 4) != 0) {
      path.itState = half.field(0, 8);
    } else if (half.is(0xf700, 0xb200)) { // extensions and byte reversals
      path.clobber(half.field(0, 3));
    }
    return Flow.of(Flow.Kind.NEXT, NARROW);
  }

  private Flow conditional(Encoding half) {
    if (half.is(0xff00, 0xde00)) { // udf
      return Flow.of(Flow.Kind.TRAP, NARROW);
    } else if (half.is(0xff00, 0xdf00)) { // svc
      path.clobber(0);
      return Flow.of(Flow.Kind.NEXT, NARROW);
    }
    return new Flow(Flow.Kind.BRANCH, NARROW, relative(2 * half.signed(0, 8)));
  }

  /** A narrow load or store of several registers does what its wide form does. */
  private Flow asWide(long bits) {
    return Flow.of(ArmDecoder.transferMultiple(path, new Encoding(bits)).kind(), NARROW);
  }

  private Flow wide(Encoding word) {
    int target = word.field(8, 4);
    if (word.is(0xfe40_0000L, 0xe800_0000L)) {
      return ArmDecoder.transferMultiple(path, word);
    } else if (word.is(0xfff0_ffe0L, 0xe8d0_f000L)) { // tbb, tbh
      return Flow.of(Flow.Kind.COMPUTED, WIDE);
    } else if (word.is(0xf800_8000L, 0xf000_8000L)) {
      return branch(word);
    } else if (word.is(0xfe00_0000L, 0xf800_0000L)) {
      return transfer(word);
    } else if (word.is(0xff60_0000L, 0xe840_0000L)) { // exclusive loads and stores
      IntStream.of(target, word.field(12, 4)).forEach(path::clobber);
    } else if (word.is(0xfe40_0000L, 0xe840_0000L)) { // ldrd, strd
      long offset = 4L * word.field(0, 8);
      Value at = ArmDecoder.index(path, word, offset, word.bit(24), word.bit(23), word.bit(21));
      ArmDecoder.transferPair(path, word.bit(20), word.field(12, 4), target, at);
    } else if (word.is(0xec00_0000L, 0xec00_0000L)) {
      ArmDecoder.coprocessor(path, word);
    } else if (word.is(0xff80_0000L, 0xfb80_0000L)) { // long multiplications
      IntStream.of(target, word.field(12, 4)).forEach(path::clobber);
    } else if (target != Arm.PC) { // With that target it is a comparison.
      compute(word, target, word.field(16, 4));
    }
    return Flow.of(Flow.Kind.NEXT, WIDE);
  }

  private void compute(Encoding word, int target, int source) {
    int plain = word.field(26, 1) << 11 | word.field(12, 3) << 8 | word.field(0, 8);
    int sign = word.bit(23) ? -1 : 1;
    if (word.is(0xfbe0_0000L, 0xf100_0000L) || word.is(0xfbe0_0000L, 0xf1a0_0000L)) { // add, sub
      path.assign(target, source, sign * expand(plain));
    } else if (word.is(0xfbf0_0000L, 0xf200_0000L) || word.is(0xfbf0_0000L, 0xf2a0_0000L)) {
      path.assign(target, source, (long) sign * plain); // addw, subw
    } else if (word.is(0xffef_70f0L, 0xea4f_0000L)) { // mov
      path.assign(target, word.field(0, 4), 0);
    } else {
      path.clobber(target);
    }
  }

  /** ThumbExpandImm, of section A5.3.2. */
  private static long expand(int bits) {
    int[] repeats = {1, 0x0001_0001, 0x0100_0100, 0x0101_0101};
    return bits >> 10 == 0
        ? (long) (bits & 0xff) * repeats[bits >> 8]
        : Integer.rotateRight(0x80 | (bits & 0x7f), bits >> 7);
  }

  private Flow transfer(Encoding word) {
    boolean whole = word.field(21, 2) == 2;
    if (word.is(0xff10_0000L, 0xf900_0000L) || (!whole && word.field(12, 4) == Arm.PC)) {
      return Flow.of(Flow.Kind.NEXT, WIDE); // vector loads and stores, and preloads
    }
    Value address = null;
    if (word.bit(23)) {
      address = path.sum(word.field(16, 4), word.field(0, 12));
    } else if (word.bit(11)) {
      address =
          ArmDecoder.index(path, word, word.field(0, 8), word.bit(10), word.bit(9), word.bit(8));
    }
    path.transfer(word.bit(20), word.field(12, 4), whole ? address : null);
    return ArmDecoder.afterLoad(word, word.bit(23) || word.bit(11) ? word.field(16, 4) : Arm.PC);
  }

  private Flow branch(Encoding word) {
    int sign = word.field(26, 1);
    if (word.bit(14) || word.bit(12)) { // bl, blx, b
      int top = sign << 2 | (1 ^ sign ^ word.field(13, 1)) << 1 | (1 ^ sign ^ word.field(11, 1));
      long target =
          relative(signExtend(top << 22 | word.field(16, 10) << 12 | word.field(0, 11) << 1, 25));
      Flow.Kind kind = word.bit(14) ? Flow.Kind.CALL : Flow.Kind.JUMP;
      return new Flow(kind, WIDE, word.bit(12) ? target : target & -WIDE);
    } else if (word.field(23, 3) != 7) {
      int top = sign << 2 | word.field(11, 1) << 1 | word.field(13, 1);
      long offset = signExtend(top << 18 | word.field(16, 6) << 12 | word.field(0, 11) << 1, 21);
      return new Flow(Flow.Kind.BRANCH, WIDE, relative(offset));
    } else if (word.is(0xfff0_0000L, 0xf7f0_0000L)) { // udf
      return Flow.of(Flow.Kind.TRAP, WIDE);
    } else if (word.is(0xffe0_0000L, 0xf3e0_0000L)) { // mrs
      path.clobber(word.field(8, 4));
    }
    return Flow.of(Flow.Kind.NEXT, WIDE);
  }

  /** The program counter reads as four bytes ahead. */
  private long relative(long offset) {
    return path.pointer + WIDE + offset;
  }
}
