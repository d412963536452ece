package dev.stowaway.abi.line;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/**
 * A debugging information entry (DWARF 5, section 2.1), with the attributes that are of use here.
 *
 * @param position where it is in .debug_info
 */
record DebugEntry(long position, int tag, boolean hasChildren, Map<Attribute, Form.Value> values) {
  // Section 7.5.3.
  static final int CLASS_TYPE = 0x02;
  static final int STRUCTURE_TYPE = 0x13;
  static final int UNION_TYPE = 0x17;
  static final int INLINED_SUBROUTINE = 0x1d;
  static final int SUBPROGRAM = 0x2e;
  static final int NAMESPACE = 0x39;

  /** Section 7.5.4. */
  enum Attribute {
    NAME(0x03),
    STMT_LIST(0x10),
    LOW_PC(0x11),
    HIGH_PC(0x12),
    ABSTRACT_ORIGIN(0x31),
    DECL_FILE(0x3a),
    DECL_LINE(0x3b),
    SPECIFICATION(0x47),
    RANGES(0x55),
    CALL_FILE(0x58),
    CALL_LINE(0x59),
    LINKAGE_NAME(0x6e),
    STR_OFFSETS_BASE(0x72),
    ADDR_BASE(0x73),
    RNGLISTS_BASE(0x74),
    MIPS_LINKAGE_NAME(0x2007);

    private final int code;

    Attribute(int code) {
      this.code = code;
    }

    static Optional<Attribute> of(long code) {
      return Arrays.stream(values()).filter(each -> each.code == code).findFirst();
    }
  }

  Optional<Form.Value> get(Attribute attribute) {
    return Optional.ofNullable(values.get(attribute));
  }

  /** An attribute's number, or 0 if the entry lacks it. */
  long number(Attribute attribute) {
    return get(attribute).map(Form.Value::number).orElse(0L);
  }
}
