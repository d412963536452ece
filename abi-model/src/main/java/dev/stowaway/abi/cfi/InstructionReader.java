package dev.stowaway.abi.cfi;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.cfi.Instruction.AdvanceLocation;
import dev.stowaway.abi.cfi.Instruction.DefCfa;
import dev.stowaway.abi.cfi.Instruction.DefCfaOffset;
import dev.stowaway.abi.cfi.Instruction.Restore;
import dev.stowaway.abi.cfi.Instruction.SetRule;
import dev.stowaway.abi.frame.FrameExpression;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.isa.Isa;

/**
 * Decodes call-frame instructions (DWARF 5, section 7.24).
 *
 * @param bias what loading added to the addresses in expressions
 */
record InstructionReader(Isa isa, Fde fde, long bias) {
  /** Above every register that our ISAs' tables save. It bounds the size of a row. */
  private static final int MAX_REGISTER = 511;

  // These three keep an operand in the opcode's low six bits.
  private static final int OPERAND = 0x3f;
  private static final int ADVANCE_LOC = 0x40;
  private static final int OFFSET = 0x80;
  private static final int RESTORE = 0xc0;

  private static final int NOP = 0x00;
  private static final int SET_LOC = 0x01;
  private static final int ADVANCE_LOC1 = 0x02;
  private static final int ADVANCE_LOC2 = 0x03;
  private static final int ADVANCE_LOC4 = 0x04;
  private static final int OFFSET_EXTENDED = 0x05;
  private static final int RESTORE_EXTENDED = 0x06;
  private static final int UNDEFINED = 0x07;
  private static final int SAME_VALUE = 0x08;
  private static final int REGISTER = 0x09;
  private static final int REMEMBER_STATE = 0x0a;
  private static final int RESTORE_STATE = 0x0b;
  private static final int DEF_CFA = 0x0c;
  private static final int DEF_CFA_REGISTER = 0x0d;
  private static final int DEF_CFA_OFFSET = 0x0e;
  private static final int DEF_CFA_EXPRESSION = 0x0f;
  private static final int EXPRESSION = 0x10;
  private static final int OFFSET_EXTENDED_SF = 0x11;
  private static final int DEF_CFA_SF = 0x12;
  private static final int DEF_CFA_OFFSET_SF = 0x13;
  private static final int VAL_OFFSET = 0x14;
  private static final int VAL_OFFSET_SF = 0x15;
  private static final int VAL_EXPRESSION = 0x16;
  private static final int AARCH64_NEGATE_RA_STATE_WITH_PC = 0x2c;
  private static final int AARCH64_NEGATE_RA_STATE = 0x2d;
  private static final int GNU_ARGS_SIZE = 0x2e;
  private static final int GNU_NEGATIVE_OFFSET_EXTENDED = 0x2f;

  Instruction read(Cursor in) {
    int opcode = in.u8();
    int operand = opcode & OPERAND;
    return switch (opcode <= OPERAND ? opcode : opcode - operand) {
      case NOP -> new Instruction.Nop();
      case SET_LOC -> new Instruction.SetLocation(location(in));
      case ADVANCE_LOC -> advance(operand);
      case ADVANCE_LOC1 -> advance(in.u8());
      case ADVANCE_LOC2 -> advance(in.u16());
      case ADVANCE_LOC4 -> advance(in.u32());
      case DEF_CFA -> new DefCfa(register(in), in.uleb());
      case DEF_CFA_SF -> new DefCfa(register(in), bytes(in.sleb()));
      case DEF_CFA_REGISTER -> new Instruction.DefCfaRegister(register(in));
      case DEF_CFA_OFFSET -> new DefCfaOffset(in.uleb());
      case DEF_CFA_OFFSET_SF -> new DefCfaOffset(bytes(in.sleb()));
      case DEF_CFA_EXPRESSION -> new Instruction.DefCfaExpression(block(in));
      case UNDEFINED -> new SetRule(register(in), new RegisterRule.Undefined());
      case SAME_VALUE -> new SetRule(register(in), new RegisterRule.SameValue());
      case OFFSET -> savedAt(operand, in.uleb());
      case OFFSET_EXTENDED -> savedAt(register(in), in.uleb());
      case OFFSET_EXTENDED_SF -> savedAt(register(in), in.sleb());
      case GNU_NEGATIVE_OFFSET_EXTENDED -> savedAt(register(in), -in.uleb());
      case VAL_OFFSET -> new SetRule(register(in), new RegisterRule.ValOffset(bytes(in.uleb())));
      case VAL_OFFSET_SF -> new SetRule(register(in), new RegisterRule.ValOffset(bytes(in.sleb())));
      case REGISTER -> new SetRule(register(in), new RegisterRule.Register(register(in)));
      case EXPRESSION -> new SetRule(register(in), new RegisterRule.Expression(block(in)));
      case VAL_EXPRESSION -> new SetRule(register(in), new RegisterRule.ValExpression(block(in)));
      case RESTORE -> new Restore(operand);
      case RESTORE_EXTENDED -> new Restore(register(in));
      case REMEMBER_STATE -> new Instruction.RememberState();
      case RESTORE_STATE -> new Instruction.RestoreState();
      case GNU_ARGS_SIZE -> new Instruction.ArgsSize(in.uleb());
      // A CPU without FEAT_PAuth_LR, such as ours, leaves the PC out of the signature.
      case AARCH64_NEGATE_RA_STATE, AARCH64_NEGATE_RA_STATE_WITH_PC ->
          new Instruction.NegateRaState();
      default ->
          throw in.malformed(
              "unknown call-frame instruction " + hex(opcode) + " at " + hex(in.position() - 1));
    };
  }

  static int register(Cursor in) {
    long register = in.uleb();
    if (register < 0 || register > MAX_REGISTER) {
      throw in.malformed("unknown register " + Long.toUnsignedString(register));
    }
    return (int) register;
  }

  private long location(Cursor in) {
    return fde.cie().augmentation().addressEncoding().address(in, fde.function().start(), 0);
  }

  private Instruction advance(long factored) {
    return new AdvanceLocation(factored * fde.cie().codeAlignment());
  }

  private Instruction savedAt(int register, long factored) {
    return new SetRule(register, new RegisterRule.Offset(bytes(factored)));
  }

  private long bytes(long factored) {
    return factored * fde.cie().dataAlignment();
  }

  private FrameExpression block(Cursor in) {
    return new DwarfExpression(isa, OperationReader.readAll(in.take(in.uleb()), bias));
  }
}
