package dev.stowaway.abi.line;

import dev.stowaway.abi.bytes.Cursor;

/**
 * The header of one compilation unit's line program (DWARF 5, section 6.2.4).
 *
 * @param operandCounts a byte for each standard opcode, from 1
 * @param program read it through a copy
 */
record LineHeader(
    int instructionLength,
    int lineBase,
    int lineRange,
    int opcodeBase,
    Cursor operandCounts,
    FileTable files,
    Cursor program) {
  private static final long DWARF64 = 0xffffffffL;

  /** Reads a header, and passes its whole unit. */
  static LineHeader read(Cursor section, FileTable.Strings strings) {
    long length = section.u32();
    int offsetSize = length == DWARF64 ? Long.BYTES : Integer.BYTES;
    Cursor unit = section.take(length == DWARF64 ? section.unsigned(Long.BYTES) : length);
    int version = unit.u16();
    if (version < 2 || version > 5) {
      throw unit.malformed("unknown DWARF version " + version);
    }
    unit.skip(version >= 5 ? 2 : 0); // address_size, segment_selector_size
    Cursor in = unit.take(unit.unsigned(offsetSize));
    int instructionLength = in.u8();
    in.skip(version >= 4 ? 1 : 0); // maximum_operations_per_instruction, which is for VLIW
    in.skip(1); // default_is_stmt
    int lineBase = (int) in.signed(1);
    int lineRange = in.u8();
    if (lineRange == 0) {
      throw in.malformed("a line range is 0");
    }
    int opcodeBase = in.u8();
    Cursor operandCounts = in.take(opcodeBase - 1L);
    FileTable files = new FileTable(in, version, offsetSize, strings);
    return new LineHeader(
        instructionLength, lineBase, lineRange, opcodeBase, operandCounts, files, unit);
  }

  int operandCount(int opcode) {
    return operandCounts.at(operandCounts.position() + opcode - 1).u8();
  }
}
