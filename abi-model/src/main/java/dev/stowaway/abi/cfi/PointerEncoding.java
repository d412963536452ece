package dev.stowaway.abi.cfi;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.frame.EncodedPointer;

/**
 * A DW_EH_PE byte (Linux Standard Base, "DWARF Exception Header Encoding"). Its low half says how a
 * number is stored, and its high half what the number is relative to.
 */
public record PointerEncoding(int bits) {
  private static final int FORMAT = 0x0f;
  private static final int ABSPTR = 0x00;
  private static final int ULEB128 = 0x01;
  private static final int UDATA2 = 0x02;
  private static final int UDATA4 = 0x03;
  private static final int UDATA8 = 0x04;
  private static final int SIGNED = 0x08;

  private static final int APPLICATION = 0x70;
  private static final int PCREL = 0x10;
  private static final int TEXTREL = 0x20;
  private static final int DATAREL = 0x30;
  private static final int FUNCREL = 0x40;
  private static final int ALIGNED = 0x50;

  private static final int INDIRECT = 0x80;
  private static final int OMIT = 0xff;

  static final PointerEncoding ABSOLUTE = new PointerEncoding(ABSPTR);

  /** What R_ARM_TARGET2 is on Linux: the offset to a GOT slot. */
  public static final PointerEncoding GOT_RELATIVE = new PointerEncoding(PCREL | INDIRECT);

  /** What R_ARM_TARGET2 is on bare metal: the offset to the object itself. */
  public static final PointerEncoding RELATIVE = new PointerEncoding(PCREL);

  static final PointerEncoding OMITTED = new PointerEncoding(OMIT);

  public static PointerEncoding read(Cursor in) {
    return new PointerEncoding(in.u8());
  }

  /** Whether the field is left out. */
  public boolean omitted() {
    return bits == OMIT;
  }

  boolean variableSize() {
    return (bits & FORMAT & ~SIGNED) == ULEB128;
  }

  /** The bytes that each entry takes in a table that is indexed. */
  public int size(Cursor table) {
    return switch (bits & FORMAT & ~SIGNED) {
      case ABSPTR -> table.wordSize();
      case UDATA2 -> Short.BYTES;
      case UDATA4 -> Integer.BYTES;
      case UDATA8 -> Long.BYTES;
      default -> throw invalid(table);
    };
  }

  /** Reads a length or an offset, which is relative to nothing. */
  public long number(Cursor in) {
    boolean signed = (bits & SIGNED) != 0;
    if (variableSize()) {
      return signed ? in.sleb() : in.uleb();
    }
    return signed ? in.signed(size(in)) : in.unsigned(size(in));
  }

  /** Reads a pointer of a function's entry. A stored 0 is the null pointer in every encoding. */
  public EncodedPointer pointer(Cursor in, long function) {
    return pointer(in, function, 0);
  }

  /**
   * Reads a pointer. On our ISAs libgcc has no text base, and no data base outside .eh_frame_hdr,
   * so such pointers count from 0.
   */
  EncodedPointer pointer(Cursor in, long function, long dataBase) {
    if ((bits & APPLICATION) == ALIGNED) {
      in.skip(-in.position() & (in.wordSize() - 1));
    }
    long base =
        switch (bits & APPLICATION) {
          case ABSPTR, TEXTREL, ALIGNED -> 0;
          case PCREL -> in.position();
          case DATAREL -> dataBase;
          case FUNCREL -> function;
          default -> throw invalid(in);
        };
    long stored = number(in);
    return stored == 0
        ? new EncodedPointer(0, false)
        : new EncodedPointer(in.wrap(base + stored), (bits & INDIRECT) != 0);
  }

  /** Reads a pointer that has to be known without the program's memory. */
  long address(Cursor in, long function, long dataBase) {
    if ((bits & INDIRECT) != 0) {
      throw invalid(in);
    }
    return pointer(in, function, dataBase).address();
  }

  private RuntimeException invalid(Cursor in) {
    return in.malformed("pointer encoding " + hex(bits) + " is not valid at " + hex(in.position()));
  }
}
