package dev.stowaway.abi.elf;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.isa.Isa;
import java.util.ArrayList;
import java.util.List;

/**
 * A word of data that the dynamic loader fills in (System V gABI, chapter 4).
 *
 * @param symbol an index into .dynsym
 */
record Relocation(long address, Kind kind, long symbol, long addend) {
  private static final int DT_PLTRELSZ = 2;
  private static final int DT_RELA = 7;
  private static final int DT_RELASZ = 8;
  private static final int DT_REL = 17;
  private static final int DT_RELSZ = 18;
  private static final int DT_PLTREL = 20;
  private static final int DT_JMPREL = 23;

  enum Kind {
    /** The load bias plus the addend. */
    RELATIVE,

    /** The symbol's address plus the addend. */
    SYMBOLIC,

    /** A library's variable, which is copied to here. */
    COPY,

    OTHER
  }

  /** The numbers that an ISA's ELF supplement gives to the kinds. */
  private record Types(int absolute, int copy, int globalData, int relative) {
    static Types of(Isa isa) {
      return switch (isa) {
        case ARM64 -> new Types(257, 1024, 1025, 1027);
        case X86_64 -> new Types(1, 5, 6, 8);
        case ARM, CORTEX_M -> new Types(2, 20, 21, 23);
      };
    }

    Kind kind(int type) {
      if (type == absolute || type == globalData) {
        return Kind.SYMBOLIC;
      } else if (type == relative) {
        return Kind.RELATIVE;
      }
      return type == copy ? Kind.COPY : Kind.OTHER;
    }
  }

  /** The entries of a file's DT_RELA and DT_REL tables. */
  static List<Relocation> readAll(ElfImage image) {
    List<Relocation> all = new ArrayList<>(read(image, DT_RELA, DT_RELASZ));
    all.addAll(read(image, DT_REL, DT_RELSZ));
    return all;
  }

  /** The entries for a PLT. */
  static List<Relocation> readJumpSlots(ElfImage image) {
    return read(image, DT_JMPREL, DT_PLTRELSZ);
  }

  private static List<Relocation> read(ElfImage image, int tableTag, int sizeTag) {
    List<Long> address = image.dynamic(tableTag);
    List<Long> size = image.dynamic(sizeTag);
    if (address.isEmpty() || size.isEmpty() || size.get(0) == 0) {
      return List.of();
    }
    Types types = Types.of(image.isa());
    Cursor in = image.from(address.get(0)).take(size.get(0));
    int typeBits = in.wordSize() == Long.BYTES ? Integer.SIZE : Byte.SIZE;
    boolean withAddends =
        tableTag == DT_JMPREL
            ? image.dynamic(DT_PLTREL).contains((long) DT_RELA)
            : tableTag == DT_RELA;
    List<Relocation> all = new ArrayList<>();
    while (in.hasMore()) {
      long offset = in.word();
      long info = in.word();
      Kind kind = types.kind((int) (info & ((1L << typeBits) - 1)));
      long addend = withAddends ? in.signed(in.wordSize()) : addendInPlace(image, offset, kind);
      all.add(new Relocation(offset, kind, info >>> typeBits, addend));
    }
    return all;
  }

  private static long addendInPlace(ElfImage image, long address, Kind kind) {
    return kind == Kind.RELATIVE || kind == Kind.SYMBOLIC ? image.from(address).word() : 0;
  }
}
