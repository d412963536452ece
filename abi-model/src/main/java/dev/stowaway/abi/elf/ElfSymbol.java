package dev.stowaway.abi.elf;

/**
 * An entry of a symbol table (System V gABI, chapter 4).
 *
 * @param name without a version suffix
 * @param section the index of the section that defines it, or a special index
 * @param defaultVersion false for an old version, which only programs linked against it get
 */
public record ElfSymbol(
    String name,
    long value,
    long size,
    int type,
    int binding,
    int section,
    boolean defaultVersion) {
  public static final int STT_NOTYPE = 0;
  public static final int STT_OBJECT = 1;
  public static final int STT_FUNC = 2;
  public static final int STT_TLS = 6;
  public static final int STT_GNU_IFUNC = 10;

  public static final int STB_LOCAL = 0;

  private static final int SHN_UNDEF = 0;
  private static final int SHN_ABS = 0xfff1;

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
