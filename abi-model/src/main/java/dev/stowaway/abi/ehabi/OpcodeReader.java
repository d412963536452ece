package dev.stowaway.abi.ehabi;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.isa.Arm;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Decodes unwinding instructions. The binary literals are the rows of the standard's table. */
final class OpcodeReader {
  private static final int WORD = Integer.BYTES;
  private static final int DOUBLE = Long.BYTES;
  private static final int LARGE_ADVANCE = 0x204;

  private OpcodeReader() {}

  /** The instructions before the first "finish", which is implied where the bytes end. */
  static List<Opcode> readAll(Cursor in) {
    List<Opcode> opcodes = new ArrayList<>();
    while (in.hasMore()) {
      Opcode next = read(in);
      if (next instanceof Opcode.Finish) {
        break;
      }
      opcodes.add(next);
    }
    return List.copyOf(opcodes);
  }

  static Opcode read(Cursor in) {
    int first = in.u8();
    int low = first & 0b1111;
    long distance = ((first & 0b11_1111) + 1L) * WORD;
    return switch (first >> 4) {
      case 0b0000, 0b0001, 0b0010, 0b0011 -> new Opcode.Advance(distance);
      case 0b0100, 0b0101, 0b0110, 0b0111 -> new Opcode.Advance(-distance);
      case 0b1000 -> {
        int fromR4 = low << Byte.SIZE | in.u8();
        yield fromR4 == 0 ? new Opcode.Refuse() : core(fromR4 << 4);
      }
      case 0b1001 -> {
        require(low != Arm.SP && low != Arm.PC, in, first);
        yield new Opcode.SetFrom(low);
      }
      case 0b1010 -> core(((1 << count(first)) - 1) << 4 | (low >> 3) << Arm.LR);
      case 0b1011 -> readB(in, first);
      case 0b1100 -> readC(in, first);
      default -> {
        require(first >> 3 == 0b1101_0, in, first);
        yield doubles(8, count(first), 0);
      }
    };
  }

  private static Opcode readB(Cursor in, int first) {
    return switch (first) {
      case 0b1011_0000 -> new Opcode.Finish();
      case 0b1011_0001 -> core(maskOfFour(in, first));
      case 0b1011_0010 -> new Opcode.Advance(LARGE_ADVANCE + in.wrap(in.uleb() * WORD));
      case 0b1011_0011 -> doubleRange(in, 0, WORD);
      case 0b1011_0100 -> new Opcode.Discard(WORD);
      case 0b1011_0101 -> new Opcode.Discard(0); // Only names the modifier of that code.
      default -> {
        require(first >> 3 == 0b1011_1, in, first);
        yield doubles(8, count(first), WORD);
      }
    };
  }

  private static Opcode readC(Cursor in, int first) {
    return switch (first) {
      case 0b1100_0110 -> new Opcode.Discard(((in.u8() & 0b1111) + 1) * DOUBLE);
      case 0b1100_0111 -> new Opcode.Discard(Integer.bitCount(maskOfFour(in, first)) * WORD);
      case 0b1100_1000 -> doubleRange(in, 16, 0);
      case 0b1100_1001 -> doubleRange(in, 0, 0);
      default -> {
        require(first >> 3 == 0b1100_0, in, first);
        yield new Opcode.Discard(count(first) * DOUBLE);
      }
    };
  }

  /** The low three bits are one less than a number of registers. */
  private static int count(int first) {
    return (first & 0b111) + 1;
  }

  private static int maskOfFour(Cursor in, int first) {
    int mask = in.u8();
    require(mask != 0 && mask <= 0b1111, in, first << Byte.SIZE | mask);
    return mask;
  }

  private static Opcode core(int mask) {
    IntStream registers = IntStream.rangeClosed(0, Arm.PC).filter(n -> (mask & 1 << n) != 0);
    return new Opcode.Pop(registers.boxed().toList(), WORD, 0);
  }

  private static Opcode doubleRange(Cursor in, int base, int padding) {
    int operand = in.u8();
    return doubles(base + (operand >> 4), (operand & 0b1111) + 1, padding);
  }

  private static Opcode doubles(int first, int count, int padding) {
    IntStream registers = IntStream.range(first, first + count).map(n -> Arm.D0 + n);
    return new Opcode.Pop(registers.boxed().toList(), DOUBLE, padding);
  }

  private static void require(boolean assigned, Cursor in, int code) {
    if (!assigned) {
      throw in.malformed("unwinding instruction " + hex(code) + " is spare or reserved");
    }
  }
}
