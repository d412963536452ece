package dev.stowaway.abi.elf;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.bytes.StringTable;
import dev.stowaway.abi.isa.Isa;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The start of an ELF32 or ELF64 file (System V gABI, chapter 4), and the tables it points to. */
record ElfHeader(
    int wordSize,
    int type,
    int machine,
    long entry,
    Table programHeaders,
    Table sectionHeaders,
    int sectionNames) {
  static final int ET_EXEC = 2;
  static final int ET_DYN = 3;

  private static final int ET_REL = 1;
  private static final int ET_CORE = 4;
  private static final int EI_CLASS = 4;
  private static final int EI_NIDENT = 16;
  private static final int ELFCLASS32 = 1;
  private static final int ELFCLASS64 = 2;
  private static final int ELFDATA2LSB = 1;

  /** Addresses are looked up segment by segment. Linux too refuses a larger table. */
  private static final int MAX_PROGRAM_HEADER_BYTES = 64 << 10;

  static final byte[] MAGIC = {0x7f, 'E', 'L', 'F'};
  private static final byte[] SHEBANG = {'#', '!'};

  /** Names by e_machine, spelled as {@link Isa} does. */
  private static final Map<Integer, String> MACHINES =
      Map.of(
          3, "32-bit x86",
          8, "MIPS",
          20, "PowerPC",
          21, "64-bit PowerPC",
          40, "arm",
          62, "x86-64",
          183, "arm64",
          243, "RISC-V",
          258, "LoongArch");

  /** Where an array of headers is in the file. */
  record Table(long offset, int entrySize, int count) {
    Cursor entry(Cursor file, int index) {
      return file.at(offset + (long) index * entrySize).take(entrySize);
    }

    void checkFits(Cursor file, String what) {
      ElfHeader.checkFits(file, what, offset, (long) entrySize * count);
    }
  }

  static ElfHeader read(String name, byte[] bytes) {
    int wordSize = identify(name, bytes);
    Cursor in = Cursor.of(name, bytes, wordSize);
    in.skip(EI_NIDENT);
    int type = in.u16();
    checkRunnable(name, type);
    int machine = in.u16();
    in.skip(Integer.BYTES); // e_version
    long entry = in.word();
    long programHeaders = in.word();
    long sectionHeaders = in.word();
    in.skip(Integer.BYTES + Short.BYTES); // e_flags, e_ehsize
    return new ElfHeader(
        wordSize,
        type,
        machine,
        entry,
        new Table(programHeaders, in.u16(), in.u16()),
        new Table(sectionHeaders, in.u16(), in.u16()),
        in.u16());
  }

  /** Checks e_ident, and gives the size of a word. */
  private static int identify(String name, byte[] bytes) {
    if (bytes.length == 0) {
      throw new StowawayException(name + " is empty; build the program again");
    }
    if (startsWith(bytes, SHEBANG)) {
      throw new StowawayException(name + " is a script; name the compiled program instead");
    }
    if (!startsWith(bytes, MAGIC)) {
      throw new StowawayException(
          name
              + " is not an ELF file; name a program compiled for Linux, or a Cortex-M image's .elf");
    }
    Cursor in = Cursor.of(name, bytes, Integer.BYTES).at(EI_CLASS);
    int elfClass = in.u8();
    if (elfClass != ELFCLASS32 && elfClass != ELFCLASS64) {
      throw in.malformed("unknown ELF class " + elfClass);
    }
    if (in.u8() != ELFDATA2LSB) {
      throw new StowawayException(name + " is big-endian; " + rebuildAdvice());
    }
    return elfClass == ELFCLASS64 ? Long.BYTES : Integer.BYTES;
  }

  private static void checkRunnable(String name, int type) {
    if (type == ET_REL) {
      throw new StowawayException(name + " is an object file; link it into a program first");
    }
    if (type != ET_EXEC && type != ET_DYN) {
      String kind = type == ET_CORE ? "a core dump" : "an ELF file of type " + type;
      throw new StowawayException(name + " is " + kind + "; name a program instead");
    }
  }

  Isa isa(String name) {
    String built = MACHINES.getOrDefault(machine, "ELF machine " + machine);
    return Isa.named(built)
        .filter(isa -> isa.wordSize() == wordSize)
        .orElseThrow(
            () ->
                new StowawayException(
                    "%s is built for %s (ELF%d), which Stowaway does not run; %s"
                        .formatted(name, built, wordSize * Byte.SIZE, rebuildAdvice())));
  }

  List<Segment> segments(Cursor file) {
    programHeaders.checkFits(file, "the program header table");
    if ((long) programHeaders.entrySize() * programHeaders.count() > MAX_PROGRAM_HEADER_BYTES) {
      throw file.malformed("its program headers take over 64 KiB");
    }
    List<Segment> segments = new ArrayList<>();
    for (int i = 0; i < programHeaders.count(); i++) {
      Segment segment = Segment.read(programHeaders.entry(file, i));
      checkFits(file, "segment " + i, segment.offset(), segment.fileSize());
      if (segment.loadable()
          && (segment.memSize() < segment.fileSize()
              || segment.vaddr() < 0
              || segment.range().end() < 0)) {
        throw file.malformed("segment " + i + " has an impossible address or size");
      }
      segments.add(segment);
    }
    if (segments.stream().noneMatch(Segment::loadable)) {
      throw file.malformed("it has no segment to load");
    }
    return List.copyOf(segments);
  }

  List<Section> sections(Cursor file) {
    if (sectionHeaders.count() == 0) {
      return List.of();
    }
    sectionHeaders.checkFits(file, "the section table");
    Section strings = Section.read(sectionHeaders.entry(file, sectionNames), offset -> "");
    StringTable names = new StringTable(file.at(strings.offset()).take(strings.size()));
    List<Section> sections = new ArrayList<>();
    for (int i = 0; i < sectionHeaders.count(); i++) {
      Section section = Section.read(sectionHeaders.entry(file, i), names::get);
      if (section.type() != Section.SHT_NOBITS) {
        checkFits(file, "section " + i, section.offset(), section.size());
      }
      sections.add(section);
    }
    return List.copyOf(sections);
  }

  private static void checkFits(Cursor file, String what, long offset, long size) {
    if (size != 0 && (offset < 0 || size < 0 || size > file.remaining() - offset)) {
      throw file.malformed("cut short, as " + what + " ends past the end of the file");
    }
  }

  private static String rebuildAdvice() {
    List<String> names = Arrays.stream(Isa.values()).map(Isa::toString).toList();
    return "compile it for " + String.join(" or ", names);
  }

  private static boolean startsWith(byte[] bytes, byte[] prefix) {
    return Arrays.equals(bytes, 0, Math.min(bytes.length, prefix.length), prefix, 0, prefix.length);
  }
}
