package dev.stowaway.abi.elf;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.bytes.StringTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Decodes .symtab and .dynsym. */
final class SymbolTable {
  private static final int VERSYM_HIDDEN = 0x8000;
  private static final int TYPE_BITS = 4;

  /** Symbols may share a name, but each costs time and memory by its length. */
  private static final int MAX_NAME_REUSE = 4;

  private SymbolTable() {}

  /**
   * The entries of the first section of a type, in their order; none if there is no such section.
   */
  static List<ElfSymbol> read(ElfImage image, int sectionType) {
    Optional<Section> table = image.sectionOfType(sectionType);
    if (table.isEmpty()) {
      return List.of();
    }
    Cursor in = image.contents(table.get());
    if (table.get().link() >= image.sections().size()) {
      throw in.malformed("its string table is missing");
    }
    StringTable names =
        new StringTable(image.contents(image.sections().get((int) table.get().link())));
    Optional<Cursor> versions =
        sectionType == Section.SHT_DYNSYM
            ? image.sectionOfType(Section.SHT_GNU_VERSYM).map(image::contents)
            : Optional.empty();
    List<ElfSymbol> symbols = new ArrayList<>();
    long nameBudget = (long) image.bytes().capacity() * MAX_NAME_REUSE;
    while (in.hasMore()) {
      String name = names.get(in.u32());
      nameBudget -= name.length();
      if (nameBudget < 0) {
        throw in.malformed("its names are far longer than the file");
      }
      boolean hidden = versions.isPresent() && (versions.get().u16() & VERSYM_HIDDEN) != 0;
      symbols.add(entry(name, in, hidden).withoutModeBits(image.isa()));
    }
    return List.copyOf(symbols);
  }

  /** Reads the fields after the name. */
  static ElfSymbol entry(String name, Cursor in, boolean hidden) {
    // ELF64 moved the value and the size to the end, to align them.
    boolean wordsLast = in.wordSize() == Long.BYTES;
    long value = wordsLast ? 0 : in.word();
    long size = wordsLast ? 0 : in.word();
    int info = in.u8();
    in.skip(1); // st_other
    int section = in.u16();
    if (wordsLast) {
      value = in.word();
      size = in.word();
    }
    // .symtab spells versions out: name@OLD and name@@DEFAULT.
    int at = name.indexOf('@');
    return new ElfSymbol(
        at < 0 ? name : name.substring(0, at),
        value,
        size,
        info & ((1 << TYPE_BITS) - 1),
        info >> TYPE_BITS,
        section,
        at < 0 ? !hidden : name.startsWith("@@", at));
  }
}
