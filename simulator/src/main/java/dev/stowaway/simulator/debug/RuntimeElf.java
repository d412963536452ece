package dev.stowaway.simulator.debug;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.unwinder.call.RuntimeCode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/**
 * An ELF file for the code of a runtime in Java. It gives gdb the names and the call-frame
 * information of that runtime's frames, which lie under a terminate handler or an exception's
 * destructor (System V gABI, chapter 4; DWARF 5, section 6.4).
 */
final class RuntimeElf {
  private static final int CAPACITY = 1 << 16;
  private static final String SECTION_NAMES = "\0.text\0.debug_frame\0.symtab\0.strtab\0";
  private static final int TEXT = 1;
  private static final int STRINGS = 4;
  private static final int SHT_PROGBITS = 1;
  private static final int SHT_SYMTAB = 2;
  private static final int SHT_STRTAB = 3;
  private static final int SHF_ALLOC_EXECINSTR = 6;
  private static final int ET_DYN = 3;
  private static final byte GLOBAL_FUNCTION = 0x12;
  private static final byte DW_CFA_DEF_CFA = 0x0c;
  private static final int DW_CFA_OFFSET = 0x80;

  /** From e_ident to e_version, the header is the same for both sizes of word. */
  private static final int FIXED_HEADER = 24;

  private record Part(String name, int type, int start, int end) {}

  private final ByteBuffer out = ByteBuffer.allocate(CAPACITY).order(ByteOrder.LITTLE_ENDIAN);
  private final StringBuilder strings = new StringBuilder(SECTION_NAMES);
  private final List<Part> parts = new ArrayList<>();
  private final List<Symbol> functions = new ArrayList<>();
  private final RuntimeCode code;
  private final Isa isa;
  private final int wordSize;

  private RuntimeElf(RuntimeCode code, Isa isa) {
    this.code = code;
    this.isa = isa;
    wordSize = isa.wordSize();
    for (long at = code.extent().start(); at < code.extent().end(); ) {
      functions.add(code.symbolAt(at).orElseThrow());
      at += functions.get(functions.size() - 1).size();
    }
  }

  /** The file has the machine and the flags of a program. */
  static ByteBuffer of(RuntimeCode code, ElfImage program) {
    return new RuntimeElf(code, program.isa())
        .write(program.bytes().order(ByteOrder.LITTLE_ENDIAN));
  }

  private ByteBuffer write(ByteBuffer program) {
    int headerSize = FIXED_HEADER + 3 * wordSize + 16;
    out.position(headerSize);
    add(".text", SHT_PROGBITS, () -> out.put(new byte[(int) code.extent().size()]));
    add(".debug_frame", SHT_PROGBITS, this::frames);
    add(".symtab", SHT_SYMTAB, this::symbols);
    add(".strtab", SHT_STRTAB, () -> out.put(strings.toString().getBytes(UTF_8)));
    int table = out.position();
    int entrySize = 16 + 6 * wordSize;
    out.put(new byte[entrySize]);
    parts.forEach(this::sectionHeader);
    out.flip();
    out.put(program.slice(0, FIXED_HEADER)).putShort(16, (short) ET_DYN);
    words(0, 0, table);
    out.putInt(program.getInt(out.position())).putShort((short) headerSize).putInt(0);
    out.putShort((short) entrySize).putShort((short) (parts.size() + 1)).putShort((short) STRINGS);
    return out.rewind();
  }

  private void add(String name, int type, Runnable contents) {
    int start = out.position();
    contents.run();
    parts.add(new Part(name, type, start, out.position()));
  }

  private void sectionHeader(Part part) {
    boolean text = part.name().equals(".text");
    boolean symbols = part.type() == SHT_SYMTAB;
    out.putInt(SECTION_NAMES.indexOf(part.name())).putInt(part.type());
    words(text ? SHF_ALLOC_EXECINSTR : 0, text ? code.extent().start() : 0);
    words(part.start(), (long) part.end() - part.start());
    out.putInt(symbols ? STRINGS : 0).putInt(symbols ? 1 : 0);
    words(1, symbols ? symbolSize() : 0);
  }

  private int symbolSize() {
    return 8 + 2 * wordSize;
  }

  /** The names are not the functions' own, so that a breakpoint on one of those has one place. */
  private void symbols() {
    out.put(new byte[symbolSize()]);
    for (Symbol function : functions) {
      out.putInt(strings.length());
      strings.append("<runtime: ").append(function.name()).append(">\0");
      if (wordSize == Integer.BYTES) {
        words(function.address() | isa.modeBits(), function.size());
      }
      out.put(GLOBAL_FUNCTION).put((byte) 0).putShort((short) TEXT);
      if (wordSize == Long.BYTES) {
        words(function.address(), function.size());
      }
    }
  }

  /** All of the frames are alike, so the CIE has the rules. With no FDE, gdb assumes no frame. */
  private void frames() {
    UnwindRow row = code.describe(code.extent().start()).orElseThrow().row();
    var cfa = (CfaRule.RegisterOffset) row.cfa();
    int start = out.position();
    // Version 1, no augmentation, and the alignment factors 1 and -1.
    out.putInt(0).putInt(-1).put(new byte[] {1, 0, 1, 0x7f, (byte) row.returnAddressColumn()});
    out.put(DW_CFA_DEF_CFA).put((byte) cfa.register());
    out.put((byte) (cfa.offset() | 0x80)).put((byte) (cfa.offset() >> 7));
    new TreeMap<>(row.rules())
        .forEach(
            (register, rule) ->
                out.put((byte) (DW_CFA_OFFSET | register))
                    .put((byte) -((RegisterRule.Offset) rule).offset()));
    out.put(new byte[Math.floorMod(start - out.position(), wordSize)]);
    out.putInt(start, out.position() - start - Integer.BYTES);
    for (Symbol function : functions) {
      if (code.hasFrameAt(function.address())) {
        out.putInt(Integer.BYTES + 2 * wordSize).putInt(0);
        words(function.address(), function.size());
      }
    }
  }

  private void words(long... values) {
    for (long value : values) {
      if (wordSize == Long.BYTES) {
        out.putLong(value);
      } else {
        out.putInt((int) value);
      }
    }
  }
}
