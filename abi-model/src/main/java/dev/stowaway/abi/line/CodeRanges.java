package dev.stowaway.abi.line;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.line.DebugEntry.Attribute;
import java.util.ArrayList;
import java.util.List;

/** The addresses of an entry's code (DWARF 5, section 2.17). */
final class CodeRanges {
  // Section 7.25.
  private static final int RLE_END_OF_LIST = 0;
  private static final int RLE_BASE_ADDRESSX = 1;
  private static final int RLE_STARTX_ENDX = 2;
  private static final int RLE_STARTX_LENGTH = 3;
  private static final int RLE_OFFSET_PAIR = 4;
  private static final int RLE_BASE_ADDRESS = 5;
  private static final int RLE_START_END = 6;
  private static final int RLE_START_LENGTH = 7;

  private final DebugSections sections;
  private final InfoUnit unit;
  private final List<AddressRange> found = new ArrayList<>();
  private long base;

  private CodeRanges(DebugSections sections, InfoUnit unit) {
    this.sections = sections;
    this.unit = unit;
  }

  static List<AddressRange> of(DebugSections sections, InfoUnit unit, DebugEntry entry) {
    CodeRanges ranges = new CodeRanges(sections, unit);
    entry.get(Attribute.RANGES).ifPresentOrElse(ranges::addList, () -> ranges.addSingle(entry));
    return List.copyOf(ranges.found);
  }

  private void addSingle(DebugEntry entry) {
    entry
        .get(Attribute.HIGH_PC)
        .ifPresent(
            high -> {
              long low = lowPc(entry);
              add(
                  low,
                  high.kind() == Form.Kind.CONSTANT ? low + high.number() : unit.address(high));
            });
  }

  private long lowPc(DebugEntry entry) {
    return entry.get(Attribute.LOW_PC).map(unit::address).orElse(0L);
  }

  private void addList(Form.Value list) {
    base = lowPc(unit.root);
    if (unit.encoding.version() < 5) {
      addPairs(sections.at(".debug_ranges", list.number()));
      return;
    }
    long offset =
        list.kind() == Form.Kind.RANGES_INDEX
            ? unit.root.number(Attribute.RNGLISTS_BASE)
                + unit.offsetAt(".debug_rnglists", Attribute.RNGLISTS_BASE, list.number())
            : list.number();
    addEntries(sections.at(".debug_rnglists", offset));
  }

  /** DWARF 4, section 2.17.3. */
  private void addPairs(Cursor in) {
    while (true) {
      sections.countRead(2);
      long first = in.word();
      long second = in.word();
      if (first == 0 && second == 0) {
        return;
      } else if (first == in.wrap(-1)) {
        base = second;
      } else {
        add(base + first, base + second);
      }
    }
  }

  private void addEntries(Cursor in) {
    for (int kind = in.u8(); kind != RLE_END_OF_LIST; kind = in.u8()) {
      sections.countRead(2);
      switch (kind) {
        case RLE_BASE_ADDRESSX -> base = unit.addressAt(in.uleb());
        case RLE_STARTX_ENDX -> add(unit.addressAt(in.uleb()), unit.addressAt(in.uleb()));
        case RLE_STARTX_LENGTH -> addSized(unit.addressAt(in.uleb()), in.uleb());
        case RLE_OFFSET_PAIR -> add(base + in.uleb(), base + in.uleb());
        case RLE_BASE_ADDRESS -> base = in.word();
        case RLE_START_END -> add(in.word(), in.word());
        case RLE_START_LENGTH -> addSized(in.word(), in.uleb());
        default -> throw in.malformed("a range has the unknown kind " + hex(kind));
      }
    }
  }

  private void addSized(long start, long length) {
    add(start, start + length);
  }

  /** Linkers move code that they dropped to address 0, 1 or -1. */
  private void add(long start, long end) {
    if (start > 1 && end > start) {
      sections.countKept();
      found.add(new AddressRange(start, end));
    }
  }
}
