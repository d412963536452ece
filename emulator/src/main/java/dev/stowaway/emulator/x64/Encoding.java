package dev.stowaway.emulator.x64;

import java.util.Arrays;

/**
 * Where the parts of an x86-64-v2 instruction lie (Intel SDM, volume 2, appendix A). Every
 * instruction that a guest runs passes through here, and a full decoder takes too long to load.
 *
 * @param opcode with its escape bytes, as in 0x0f3a0b
 * @param modRm that byte, or {@link #NONE}
 */
record Encoding(int length, int opcodeOffset, int opcode, int modRmOffset, int modRm) {
  static final int MAX_LENGTH = 15;
  static final int NONE = -1;

  /**
   * What follows each opcode, in rows of 16: {@code m} a ModR/M byte; {@code 1} to {@code 4} so
   * many bytes; {@code z} 2 or 4 and {@code v} 2, 4 or 8 by operand size; {@code a} an address;
   * {@code b} and {@code w} a ModR/M byte and then 1 or z. {@code p} is a prefix.
   */
  private static final String ONE_BYTE =
      """
      mmmm1z..mmmm1z..mmmm1z..mmmm1z..mmmm1zp.mmmm1zp.mmmm1zp.mmmm1zp.\
      pppppppppppppppp...................mppppzw1b....1111111111111111\
      bw.bmmmmmmmmmmmm................aaaa....1z......11111111vvvvvvvv\
      bb2...bw3.2..1..mmmm....mmmmmmmm1111111144.1....p.pp..bw......mm""";

  /** The same after 0x0f. */
  private static final String TWO_BYTE =
      """
      mmmm.........m.bmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm........m.b.....\
      mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmbbbbmmm.mmmmmmmm\
      4444444444444444mmmmmmmmmmmmmmmm...mbm.....mbmmmmmmmmmmmmmbmmmmm\
      mmbmbbbm........mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm""";

  /** The array must go on for {@link #MAX_LENGTH} bytes after the instruction. */
  static Encoding at(byte[] code, int start) {
    int at = start;
    int operandSize = Integer.BYTES;
    int addressSize = Long.BYTES;
    for (; ONE_BYTE.charAt(code[at] & 0xff) == 'p' && at - start < MAX_LENGTH; at++) {
      operandSize = code[at] == 0x66 ? Short.BYTES : operandSize;
      addressSize = code[at] == 0x67 ? Integer.BYTES : addressSize;
    }
    if (at > start && (code[at - 1] & 0xf8) == 0x48) {
      operandSize = Long.BYTES;
    }
    int opcodeOffset = at - start;
    int opcode = code[at++] & 0xff;
    char form = ONE_BYTE.charAt(opcode);
    if (opcode == 0x0f) {
      form = TWO_BYTE.charAt(code[at] & 0xff);
      opcode = opcode << Byte.SIZE | (code[at++] & 0xff);
      if (opcode == 0x0f38 || opcode == 0x0f3a) {
        opcode = opcode << Byte.SIZE | (code[at++] & 0xff);
      }
    }
    int modRmOffset = at - start;
    int modRm = form == 'm' || form == 'b' || form == 'w' ? code[at] & 0xff : NONE;
    at += modRm == NONE ? 0 : operandLength(modRm, code[at + 1]);
    // Of the instructions that share these two opcodes, only `test` has an immediate.
    if ((opcode != 0xf6 && opcode != 0xf7) || (modRm & 0x30) == 0) {
      at += immediateLength(form, operandSize, addressSize);
    }
    return new Encoding(at - start, opcodeOffset, opcode, modRmOffset, modRm);
  }

  private static int operandLength(int modRm, int sib) {
    int mod = modRm >> 6;
    boolean hasSib = mod != 3 && (modRm & 7) == 4;
    boolean noBase = mod == 0 && ((hasSib ? sib : modRm) & 7) == 5;
    return 1 + (hasSib ? 1 : 0) + (mod == 1 ? 1 : 0) + (mod == 2 || noBase ? Integer.BYTES : 0);
  }

  private static int immediateLength(char form, int operandSize, int addressSize) {
    return switch (form) {
      case '1', '2', '3', '4' -> form - '0';
      case 'b' -> 1;
      case 'z', 'w' -> Math.min(operandSize, Integer.BYTES);
      case 'v' -> operandSize;
      case 'a' -> addressSize;
      default -> 0;
    };
  }

  boolean accessesMemory() {
    return modRm >> 6 != 3;
  }

  boolean isRipRelative() {
    return (modRm & 0xc7) == 5;
  }

  /** This RIP-relative instruction, with {@code (%rax)} as its operand instead. */
  byte[] relativeToRax(byte[] instruction) {
    int rest = modRmOffset + 1 + Integer.BYTES;
    byte[] copy = Arrays.copyOf(instruction, length - Integer.BYTES);
    System.arraycopy(instruction, rest, copy, modRmOffset + 1, length - rest);
    copy[modRmOffset] = (byte) (extension() << 3);
    if (opcodeOffset > 0 && (copy[opcodeOffset - 1] & 0xf0) == 0x40) {
      // REX.B would now choose r8.
      copy[opcodeOffset - 1] &= ~1;
    }
    return copy;
  }

  /** The digit that extends the opcode, as in {@code D9 /4}. */
  int extension() {
    return modRm >> 3 & 7;
  }
}
