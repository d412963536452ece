package dev.stowaway.abi.line;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.bytes.Cursor;

/** Reads the value of an attribute by its form (DWARF 5, sections 7.5.5 and 7.5.6). */
final class Form {
  static final int IMPLICIT_CONST = 0x21;
  private static final int INDIRECT = 0x16;

  /** What a value's number stands for. */
  enum Kind {
    CONSTANT,
    ADDRESS,
    /** An index into .debug_addr. */
    ADDRESS_INDEX,
    /** The position of a string within the unit. */
    STRING,
    /** An offset into .debug_str. */
    STRING_OFFSET,
    /** An offset into .debug_line_str. */
    LINE_STRING_OFFSET,
    /** An index into .debug_str_offsets. */
    STRING_INDEX,
    /** An entry, by its offset from the start of the unit. */
    UNIT_REFERENCE,
    /** An entry, by its offset from the start of .debug_info. */
    SECTION_REFERENCE,
    /** An index into the offsets of .debug_rnglists. */
    RANGES_INDEX,
    /** A block, or something in another file. It is only passed. */
    OTHER
  }

  record Value(Kind kind, long number) {}

  /** What the sizes of a unit's values depend on. */
  record Encoding(int version, int offsetSize, int addressSize) {}

  private Form() {}

  static Value read(Cursor in, int given, Encoding unit) {
    int form = given == INDIRECT ? (int) in.uleb() : given;
    return switch (form) {
      case 0x01 -> new Value(Kind.ADDRESS, in.unsigned(unit.addressSize())); // addr
      case 0x1b, 0x1f01 -> new Value(Kind.ADDRESS_INDEX, in.uleb()); // addrx, GNU_addr_index
      case 0x29, 0x2a, 0x2b, 0x2c -> sized(Kind.ADDRESS_INDEX, in, form - 0x28); // addrx1 to 4
      case 0x0b, 0x0c -> sized(Kind.CONSTANT, in, 1); // data1, flag
      case 0x05 -> sized(Kind.CONSTANT, in, 2); // data2
      case 0x06 -> sized(Kind.CONSTANT, in, 4); // data4
      case 0x07 -> sized(Kind.CONSTANT, in, 8); // data8
      case 0x0d -> new Value(Kind.CONSTANT, in.sleb()); // sdata
      case 0x0f -> new Value(Kind.CONSTANT, in.uleb()); // udata
      case 0x17 -> sized(Kind.CONSTANT, in, unit.offsetSize()); // sec_offset
      case 0x19 -> new Value(Kind.CONSTANT, 1); // flag_present
      case 0x08 -> string(in); // string
      case 0x0e -> sized(Kind.STRING_OFFSET, in, unit.offsetSize()); // strp
      case 0x1f -> sized(Kind.LINE_STRING_OFFSET, in, unit.offsetSize()); // line_strp
      case 0x1a -> new Value(Kind.STRING_INDEX, in.uleb()); // strx
      case 0x25, 0x26, 0x27, 0x28 -> sized(Kind.STRING_INDEX, in, form - 0x24); // strx1 to 4
      case 0x11, 0x12, 0x13, 0x14 ->
          sized(Kind.UNIT_REFERENCE, in, 1 << (form - 0x11)); // ref1 to 8
      case 0x15 -> new Value(Kind.UNIT_REFERENCE, in.uleb()); // ref_udata
      case 0x10 -> // ref_addr
          sized(
              Kind.SECTION_REFERENCE,
              in,
              unit.version() == 2 ? unit.addressSize() : unit.offsetSize());
      case 0x23 -> new Value(Kind.RANGES_INDEX, in.uleb()); // rnglistx
      case 0x22, 0x1f02 -> new Value(Kind.OTHER, in.uleb()); // loclistx, GNU_str_index
      case 0x0a -> pass(in, in.u8()); // block1
      case 0x03 -> pass(in, in.u16()); // block2
      case 0x04 -> pass(in, in.u32()); // block4
      case 0x09, 0x18 -> pass(in, in.uleb()); // block, exprloc
      case 0x1c -> pass(in, 4); // ref_sup4
      case 0x20, 0x24 -> pass(in, 8); // ref_sig8, ref_sup8
      case 0x1e -> pass(in, 16); // data16
      case 0x1d, 0x1f20, 0x1f21 -> pass(in, unit.offsetSize()); // strp_sup, GNU's two _alt forms
      default -> throw in.malformed("an attribute has the unknown form " + hex(form));
    };
  }

  private static Value sized(Kind kind, Cursor in, int size) {
    return new Value(kind, size == 3 ? in.u16() | (long) in.u8() << Short.SIZE : in.unsigned(size));
  }

  private static Value string(Cursor in) {
    long position = in.position();
    in.string();
    return new Value(Kind.STRING, position);
  }

  private static Value pass(Cursor in, long size) {
    in.skip(size);
    return new Value(Kind.OTHER, 0);
  }
}
