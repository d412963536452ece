package dev.stowaway.abi.elf;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.bytes.Cursor;
import java.util.function.LongFunction;

/**
 * A section header (System V gABI, chapter 4).
 *
 * @param link the index of the section that this one depends on, such as its string table
 */
public record Section(
    String name, int type, long flags, long address, long offset, long size, long link) {
  static final int SHT_PROGBITS = 1;
  static final int SHT_SYMTAB = 2;
  static final int SHT_NOBITS = 8;
  static final int SHT_DYNSYM = 11;
  static final int SHT_GNU_VERSYM = 0x6fffffff;

  static final int SHT_ARM_EXIDX = 0x70000001;

  private static final int SHF_ALLOC = 0x2;
  private static final int SHF_EXECINSTR = 0x4;
  private static final int SHF_COMPRESSED = 0x800;

  static Section read(Cursor in, LongFunction<String> names) {
    String name = names.apply(in.u32());
    return new Section(name, (int) in.u32(), in.word(), in.word(), in.word(), in.word(), in.u32());
  }

  /** Whether it is in memory when the program runs. */
  public boolean allocated() {
    return (flags & SHF_ALLOC) != 0;
  }

  public boolean executable() {
    return allocated() && (flags & SHF_EXECINSTR) != 0;
  }

  boolean compressed() {
    return (flags & SHF_COMPRESSED) != 0;
  }

  public AddressRange range() {
    return new AddressRange(address, address + size);
  }
}
