package dev.stowaway.abi.cfi;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.cfi.ExpressionOperation.Binary;
import dev.stowaway.abi.cfi.ExpressionOperation.Constant;
import dev.stowaway.abi.cfi.ExpressionOperation.Jump;
import dev.stowaway.abi.cfi.ExpressionOperation.RegisterOffset;
import dev.stowaway.abi.cfi.ExpressionOperation.Unary;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Decodes the operations that call-frame information may use (DWARF 5, sections 6.4.2, 7.7.1). */
final class OperationReader {
  private static final int MAX_BYTES = 1024;

  // Each of these starts a run of 32 opcodes.
  private static final int RUN = 32;
  private static final int LIT0 = 0x30;
  private static final int REG0 = 0x50;
  private static final int BREG0 = 0x70;

  private static final int ADDR = 0x03;
  private static final int DEREF = 0x06;
  private static final int CONST1U = 0x08;
  private static final int CONST1S = 0x09;
  private static final int CONST2U = 0x0a;
  private static final int CONST2S = 0x0b;
  private static final int CONST4U = 0x0c;
  private static final int CONST4S = 0x0d;
  private static final int CONST8U = 0x0e;
  private static final int CONST8S = 0x0f;
  private static final int CONSTU = 0x10;
  private static final int CONSTS = 0x11;
  private static final int DUP = 0x12;
  private static final int DROP = 0x13;
  private static final int OVER = 0x14;
  private static final int PICK = 0x15;
  private static final int SWAP = 0x16;
  private static final int ROT = 0x17;
  private static final int ABS = 0x19;
  private static final int AND = 0x1a;
  private static final int DIV = 0x1b;
  private static final int MINUS = 0x1c;
  private static final int MOD = 0x1d;
  private static final int MUL = 0x1e;
  private static final int NEG = 0x1f;
  private static final int NOT = 0x20;
  private static final int OR = 0x21;
  private static final int PLUS = 0x22;
  private static final int PLUS_UCONST = 0x23;
  private static final int SHL = 0x24;
  private static final int SHR = 0x25;
  private static final int SHRA = 0x26;
  private static final int XOR = 0x27;
  private static final int BRA = 0x28;
  private static final int EQ = 0x29;
  private static final int GE = 0x2a;
  private static final int GT = 0x2b;
  private static final int LE = 0x2c;
  private static final int LT = 0x2d;
  private static final int NE = 0x2e;
  private static final int SKIP = 0x2f;
  private static final int REGX = 0x90;
  private static final int BREGX = 0x92;
  private static final int DEREF_SIZE = 0x94;
  private static final int NOP = 0x96;

  private OperationReader() {}

  static List<ExpressionOperation> readAll(Cursor in, long bias) {
    if (in.remaining() > MAX_BYTES) {
      throw in.malformed("a DWARF expression is longer than " + MAX_BYTES + " bytes");
    }
    List<ExpressionOperation> operations = new ArrayList<>();
    List<Long> starts = new ArrayList<>(List.of(in.position()));
    while (in.hasMore()) {
      operations.add(read(in, bias));
      starts.add(in.position());
    }
    // A jump is stored as a distance in bytes from its own end.
    for (int i = 0; i < operations.size(); i++) {
      if (operations.get(i) instanceof Jump jump) {
        int target = Collections.binarySearch(starts, starts.get(i + 1) + jump.target());
        if (target < 0) {
          throw in.malformed("the jump at " + hex(starts.get(i)) + " does not reach an operation");
        }
        operations.set(i, new Jump(target, jump.conditional()));
      }
    }
    return List.copyOf(operations);
  }

  private static ExpressionOperation read(Cursor in, long bias) {
    int opcode = in.u8();
    int index = opcode >= LIT0 && opcode < BREG0 + RUN ? (opcode - LIT0) % RUN : 0;
    return switch (opcode - index) {
      case LIT0 -> new Constant(index);
      case ADDR -> new Constant(in.word() + bias);
      case CONST1U -> new Constant(in.unsigned(1));
      case CONST1S -> new Constant(in.signed(1));
      case CONST2U -> new Constant(in.unsigned(2));
      case CONST2S -> new Constant(in.signed(2));
      case CONST4U -> new Constant(in.unsigned(4));
      case CONST4S -> new Constant(in.signed(4));
      case CONST8U, CONST8S -> new Constant(in.signed(8));
      case CONSTU -> new Constant(in.uleb());
      case CONSTS -> new Constant(in.sleb());
      // DWARF makes these two locations, not values, but libgcc reads the register.
      case REG0 -> new RegisterOffset(index, 0);
      case REGX -> new RegisterOffset(InstructionReader.register(in), 0);
      case BREG0 -> new RegisterOffset(index, in.sleb());
      case BREGX -> new RegisterOffset(InstructionReader.register(in), in.sleb());
      case DUP -> new ExpressionOperation.Pick(0);
      case OVER -> new ExpressionOperation.Pick(1);
      case PICK -> new ExpressionOperation.Pick(in.u8());
      case SWAP -> new ExpressionOperation.Sink(1);
      case ROT -> new ExpressionOperation.Sink(2);
      case DROP -> new ExpressionOperation.Drop();
      case DEREF -> new ExpressionOperation.Deref(in.wordSize());
      case DEREF_SIZE -> new ExpressionOperation.Deref(loadSize(in));
      case PLUS_UCONST -> new ExpressionOperation.PlusConstant(in.uleb());
      case ABS -> Unary.ABS;
      case NEG -> Unary.NEG;
      case NOT -> Unary.NOT;
      case AND -> Binary.AND;
      case DIV -> Binary.DIV;
      case MINUS -> Binary.MINUS;
      case MOD -> Binary.MOD;
      case MUL -> Binary.MUL;
      case OR -> Binary.OR;
      case PLUS -> Binary.PLUS;
      case SHL -> Binary.SHL;
      case SHR -> Binary.SHR;
      case SHRA -> Binary.SHRA;
      case XOR -> Binary.XOR;
      case EQ -> Binary.EQ;
      case GE -> Binary.GE;
      case GT -> Binary.GT;
      case LE -> Binary.LE;
      case LT -> Binary.LT;
      case NE -> Binary.NE;
      case SKIP, BRA -> new Jump((int) in.signed(2), opcode == BRA);
      case NOP -> new ExpressionOperation.Nop();
      default ->
          throw in.malformed(
              "unknown DWARF operation " + hex(opcode) + " at " + hex(in.position() - 1));
    };
  }

  private static int loadSize(Cursor in) {
    int size = in.u8();
    if (Integer.bitCount(size) != 1 || size > in.wordSize()) {
      throw in.malformed("a DWARF expression loads " + size + " bytes");
    }
    return size;
  }
}
