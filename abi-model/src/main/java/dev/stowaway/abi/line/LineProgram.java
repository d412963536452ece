package dev.stowaway.abi.line;

import dev.stowaway.abi.bytes.Cursor;
import org.jspecify.annotations.Nullable;

/** The state machine for one sequence of rows (DWARF 5, sections 6.2.2 and 6.2.5). */
final class LineProgram {
  private static final int EXTENDED = 0;
  private static final int LNS_COPY = 1;
  private static final int LNS_ADVANCE_PC = 2;
  private static final int LNS_ADVANCE_LINE = 3;
  private static final int LNS_SET_FILE = 4;
  private static final int LNS_CONST_ADD_PC = 8;
  private static final int LNS_FIXED_ADVANCE_PC = 9;
  private static final int LAST_SPECIAL = 255;

  private static final int LNE_END_SEQUENCE = 1;
  private static final int LNE_SET_ADDRESS = 2;

  /** A row holds from its address to the next row's. */
  record Row(long address, long file, int line, boolean endsSequence) {}

  private final LineHeader header;
  private final Cursor in;
  private long address;
  private long file = 1;
  private int line = 1;
  private boolean ended;

  LineProgram(LineHeader header, Cursor in) {
    this.header = header;
    this.in = in;
  }

  /** The next row, or null after the end of the sequence or of the program. */
  @Nullable Row nextRow() {
    while (!ended && in.hasMore()) {
      if (step(in.u8())) {
        return new Row(address, file, line, ended);
      }
    }
    return null;
  }

  /** Runs an instruction, and tells whether it makes a row. */
  private boolean step(int opcode) {
    if (opcode >= header.opcodeBase()) {
      advanceAs(opcode);
      line += header.lineBase() + (opcode - header.opcodeBase()) % header.lineRange();
      return true;
    }
    switch (opcode) {
      case EXTENDED -> extended(in.take(in.uleb()));
      case LNS_ADVANCE_PC -> address += in.uleb() * header.instructionLength();
      case LNS_ADVANCE_LINE -> line += (int) in.sleb();
      case LNS_SET_FILE -> file = in.uleb();
      case LNS_CONST_ADD_PC -> advanceAs(LAST_SPECIAL);
      case LNS_FIXED_ADVANCE_PC -> address += in.u16();
      default -> {
        // The others set columns and flags, which we do not report.
        for (int left = header.operandCount(opcode); left > 0; left--) {
          in.uleb();
        }
      }
    }
    return opcode == LNS_COPY || ended;
  }

  private void advanceAs(int specialOpcode) {
    int instructions = (specialOpcode - header.opcodeBase()) / header.lineRange();
    address += (long) instructions * header.instructionLength();
  }

  private void extended(Cursor instruction) {
    int opcode = instruction.u8();
    ended = opcode == LNE_END_SEQUENCE;
    if (opcode == LNE_SET_ADDRESS) {
      address = instruction.word();
    }
  }
}
