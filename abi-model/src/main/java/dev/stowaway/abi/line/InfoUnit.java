package dev.stowaway.abi.line;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.bytes.Lazy;
import dev.stowaway.abi.line.DebugEntry.Attribute;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** One unit of .debug_info (DWARF 5, section 7.5.1), which gives meaning to its entries' values. */
final class InfoUnit {
  private static final long DWARF64 = 0xffffffffL;
  private static final int UT_COMPILE = 1;
  private static final int UT_PARTIAL = 3;

  final Form.Encoding encoding;
  final DebugEntry root;
  private final DebugSections sections;
  private final long start;
  private final Cursor body;
  private final Abbreviations abbreviations;
  private final Lazy<FileTable> files = new Lazy<>(this::readFiles);

  private InfoUnit(
      DebugSections sections,
      long start,
      Cursor body,
      Form.Encoding encoding,
      Abbreviations abbreviations) {
    this.sections = sections;
    this.start = start;
    this.body = body;
    this.encoding = encoding;
    this.abbreviations = abbreviations;
    root = entryAt(body.position());
  }

  /** Passes a unit. Those of types and of split DWARF describe no code here, and give nothing. */
  static Optional<InfoUnit> read(
      Cursor section, DebugSections sections, LongFunction<Abbreviations> abbreviations) {
    long start = section.position();
    long length = section.u32();
    int offsetSize = length == DWARF64 ? Long.BYTES : Integer.BYTES;
    Cursor in = section.take(length == DWARF64 ? section.unsigned(Long.BYTES) : length);
    int version = in.u16();
    if (version < 2 || version > 5) {
      throw in.malformed("unknown DWARF version " + version);
    }
    int type = version == 5 ? in.u8() : UT_COMPILE;
    if (type != UT_COMPILE && type != UT_PARTIAL) {
      return Optional.empty();
    }
    int addressSize = version == 5 ? in.u8() : 0;
    long table = in.unsigned(offsetSize);
    addressSize = version == 5 ? addressSize : in.u8();
    if (addressSize != in.wordSize()) {
      throw in.malformed("a unit has addresses of " + addressSize + " bytes");
    }
    Form.Encoding encoding = new Form.Encoding(version, offsetSize, addressSize);
    return Optional.of(new InfoUnit(sections, start, in, encoding, abbreviations.apply(table)));
  }

  /** A cursor at the first entry, for {@link #next}. */
  Cursor entries() {
    return body.copy();
  }

  @Nullable DebugEntry next(Cursor in) {
    return abbreviations.read(in, encoding);
  }

  DebugEntry entryAt(long position) {
    DebugEntry entry = next(body.at(position));
    if (entry == null) {
      throw body.malformed("a unit or a reference leads to no entry");
    }
    return entry;
  }

  /** The position in .debug_info that a value refers to. */
  Optional<Long> reference(Form.Value value) {
    return switch (value.kind()) {
      case UNIT_REFERENCE -> Optional.of(start + value.number());
      case SECTION_REFERENCE -> Optional.of(sections.at(".debug_info", value.number()).position());
      default -> Optional.empty();
    };
  }

  Optional<String> string(Form.Value value) {
    long number = value.number();
    FileTable.Strings strings = sections.strings();
    return switch (value.kind()) {
      case STRING -> Optional.of(body.at(number).string());
      case STRING_OFFSET -> Optional.of(strings.general().get().get(number));
      case LINE_STRING_OFFSET -> Optional.of(strings.lines().get().get(number));
      case STRING_INDEX ->
          Optional.of(
              strings
                  .general()
                  .get()
                  .get(offsetAt(".debug_str_offsets", Attribute.STR_OFFSETS_BASE, number)));
      default -> Optional.empty();
    };
  }

  long address(Form.Value value) {
    return value.kind() == Form.Kind.ADDRESS_INDEX ? addressAt(value.number()) : value.number();
  }

  long addressAt(long index) {
    int size = encoding.addressSize();
    return sections.at(".debug_addr", root.number(Attribute.ADDR_BASE) + index * size).word();
  }

  /** An element of the unit's part of a table of offsets. */
  long offsetAt(String section, Attribute base, long index) {
    int size = encoding.offsetSize();
    return sections.at(section, root.number(base) + index * size).unsigned(size);
  }

  /** A file by its number in the unit's line table. */
  String file(long number) {
    return files.get().path(number);
  }

  private FileTable readFiles() {
    Cursor table = sections.at(".debug_line", root.number(Attribute.STMT_LIST));
    return LineHeader.read(table, sections.strings()).files();
  }
}
