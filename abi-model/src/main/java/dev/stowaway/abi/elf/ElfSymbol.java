package dev.stowaway.abi.elf;

import dev.stowaway.abi.isa.Isa;

/**
 * An entry of a symbol table (System V gABI, chapter 4).
 *
 * @param name without a version suffix
 * @param section the index of the section that defines it, or a special index
 * @param defaultVersion false for an old version, which only programs linked against it get
 * @param modeBits what a pointer to it has beside the value: the Thumb bit, or nothing
 */
public record ElfSymbol(
    String name,
    long value,
    long size,
    int type,
    int binding,
    int section,
    boolean defaultVersion,
    long modeBits) {
  public static final int STT_NOTYPE = 0;
  public static final int STT_OBJECT = 1;
  public static final int STT_FUNC = 2;
  public static final int STT_FILE = 4;
  public static final int STT_GNU_IFUNC = 10;

  public static final int STB_LOCAL = 0;

  private static final int SHN_UNDEF = 0;
  private static final int SHN_ABS = 0xfff1;

  /** A symbol as the file has it. */
  public ElfSymbol(
      String name,
      long value,
      long size,
      int type,
      int binding,
      int section,
      boolean defaultVersion) {
    this(name, value, size, type, binding, section, defaultVersion, 0);
  }

  /**
   * Moves a function's Thumb bit out of its value (ELF for the Arm Architecture, symbol values).
   */
  ElfSymbol withoutModeBits(Isa isa) {
    long mode = function() ? value & isa.modeBits() : 0;
    return mode == 0
        ? this
        : new ElfSymbol(name, value - mode, size, type, binding, section, defaultVersion, mode);
  }

  /** The same name for a PLT stub. */
  ElfSymbol standingAt(long stub, long stubSize) {
    return new ElfSymbol(name, stub, stubSize, STT_FUNC, binding, SHN_UNDEF, defaultVersion);
  }

  public boolean defined() {
    return section != SHN_UNDEF;
  }

  public boolean function() {
    return type == STT_FUNC || type == STT_GNU_IFUNC;
  }

  /** Whether the value stays as it is wherever the file is loaded. */
  boolean absolute() {
    return section == SHN_ABS;
  }

  /** Whether it names an address, rather than a file, a section or an offset into TLS. */
  boolean namesAddress() {
    return !name.isEmpty() && (function() || type == STT_OBJECT || type == STT_NOTYPE);
  }
}
