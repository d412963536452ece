package dev.stowaway.unwinder.inference;

import dev.stowaway.abi.memory.MemoryReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A64, by the encoding index of the Arm Architecture Reference Manual (section C4.1). */
record Arm64Decoder(MemoryReader code) implements InstructionDecoder {
  private static final int LENGTH = Integer.BYTES;
  private static final int IP0 = 16;
  private static final int IP1 = 17;
  private static final int LR = 30;
  private static final int PC = 32;

  /** Most instructions take this number for the zero register instead. */
  private static final int SP = 31;

  @Override
  public List<Integer> callLengths(long returnAddress) {
    return List.of(LENGTH);
  }

  @Override
  public Flow execute(PathState path) {
    Encoding word = new Encoding(code.read(path.pointer, LENGTH));
    if (word.is(0x1c00_0000, 0x1400_0000)) {
      return branchOrSystem(path, word);
    } else if (word.is(0xffff_0000L, 0)) {
      return Flow.of(Flow.Kind.TRAP, LENGTH); // udf
    } else if (word.is(0x3a00_0000, 0x2800_0000)) {
      transferPair(path, word);
    } else if (word.is(0x0a00_0000, 0x0800_0000)) {
      transfer(path, word);
    } else if (!word.is(0x0e00_0000, 0x0e00_0000) || word.is(0x5f20_fc00, 0x1e20_0000)) {
      compute(path, word); // Of the floating-point instructions, only conversions.
    }
    return Flow.of(Flow.Kind.NEXT, LENGTH);
  }

  private static Flow branchOrSystem(PathState path, Encoding word) {
    if (word.is(0x7c00_0000, 0x1400_0000)) { // b, bl
      Flow.Kind kind = word.bit(31) ? Flow.Kind.CALL : Flow.Kind.JUMP;
      return new Flow(kind, LENGTH, path.pointer + word.signed(0, 26) * LENGTH);
    } else if (word.is(0xff00_0000L, 0x5400_0000) || word.is(0x7c00_0000, 0x3400_0000)) {
      int width = word.is(0x7e00_0000, 0x3600_0000) ? 14 : 19; // tbz, or else b.cond and cbz
      return new Flow(Flow.Kind.BRANCH, LENGTH, path.pointer + word.signed(5, width) * LENGTH);
    } else if (word.is(0xfe00_0000L, 0xd600_0000L)) {
      int target = word.field(5, 5) == SP ? LR : word.field(5, 5); // retaa names no register.
      path.assign(PC, target, 0);
      return Flow.of(branchToRegister(word.field(21, 2), target), LENGTH);
    } else if (word.is(0xffe0_001fL, 0xd400_0001L)) { // svc
      path.clobber(0);
    } else if (word.is(0xff00_0000L, 0xd400_0000L)) { // brk, hlt
      return Flow.of(Flow.Kind.TRAP, LENGTH);
    } else if (word.bit(21)) { // mrs
      clobber(path, word.field(0, 5));
    }
    return Flow.of(Flow.Kind.NEXT, LENGTH);
  }

  private static Flow.Kind branchToRegister(int operation, int target) {
    return switch (operation) {
      case 0 -> target == IP0 || target == IP1 ? Flow.Kind.TAIL_CALL : Flow.Kind.COMPUTED;
      case 1 -> Flow.Kind.CALL;
      default -> Flow.Kind.RETURN;
    };
  }

  private static void transferPair(PathState path, Encoding word) {
    int base = word.field(5, 5);
    boolean vector = word.bit(26);
    int size = vector ? 4 << word.field(30, 2) : word.bit(31) ? 8 : 4;
    long offset = word.signed(15, 7) * size;
    boolean postIndexed = word.field(23, 2) == 1;
    Value address = size == 8 ? path.sum(base, postIndexed ? 0 : offset) : null;
    if (word.bit(23)) {
      path.assign(base, base, offset);
    }
    if (!vector) {
      move(path, word.bit(22), word.field(0, 5), address);
      move(path, word.bit(22), word.field(10, 5), address == null ? null : address.plus(size));
    }
  }

  private static void transfer(PathState path, Encoding word) {
    int base = word.field(5, 5);
    Value address = null;
    if (word.is(0x3b00_0000, 0x3900_0000)) { // unsigned offset
      address = path.sum(base, word.field(10, 12) * 8L);
    } else if (word.is(0x3b20_0000, 0x3800_0000)) { // unscaled, pre-indexed or post-indexed
      address = path.sum(base, word.field(10, 2) == 1 ? 0 : word.signed(12, 9));
      if (word.bit(10)) {
        path.assign(base, base, word.signed(12, 9));
      }
    }
    boolean whole = word.field(30, 2) == 3;
    boolean prefetch = whole && word.is(0x3ac0_0000, 0x3880_0000);
    boolean literal = word.is(0x3b00_0000, 0x1800_0000);
    if (!word.bit(26) && !prefetch) {
      move(path, literal || word.field(22, 2) != 0, word.field(0, 5), whole ? address : null);
    }
  }

  private static void move(PathState path, boolean isLoad, int register, @Nullable Value address) {
    if (register != SP) {
      path.transfer(isLoad, register, address);
    }
  }

  private static void compute(PathState path, Encoding word) {
    int target = word.field(0, 5);
    int source = word.field(5, 5);
    int sign = word.bit(30) ? -1 : 1;
    if (word.is(0xbf80_0000L, 0x9100_0000L)) { // add, sub with an immediate
      path.assign(target, source, sign * ((long) word.field(10, 12) << (word.bit(22) ? 12 : 0)));
    } else if (word.is(0xbfe0_fc00L, 0x8b20_6000L)) { // the same with a register, and sp allowed
      path.add(target, source, sign, word.field(16, 5));
    } else if (word.is(0x7f80_0000, 0x1200_0000) || word.is(0x3fe0_0000, 0x0b20_0000)) {
      path.clobber(target); // and with an immediate, add with an extended register: sp is allowed
    } else if (target != SP && word.is(0x7f80_0000, 0x5280_0000)) { // movz
      path.set(target, Value.constant((long) word.field(5, 16) << (16 * word.field(21, 2))));
    } else if (target != SP && word.is(0xffe0_ffe0L, 0xaa00_03e0L) && word.field(16, 5) != SP) {
      path.assign(target, word.field(16, 5), 0); // mov
    } else {
      clobber(path, target);
    }
  }

  private static void clobber(PathState path, int register) {
    if (register != SP) {
      path.clobber(register);
    }
  }
}
