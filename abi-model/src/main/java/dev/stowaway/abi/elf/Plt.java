package dev.stowaway.abi.elf;

import dev.stowaway.abi.bytes.Cursor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Names the stubs of a file's procedure linkage table, which no symbol covers. Calls to other files
 * go there, and so does the personality pointer of an EHABI entry. A stub jumps through a slot of
 * the GOT, and the relocation of that slot has the name.
 */
final class Plt {
  private static final List<String> SECTIONS = List.of(".plt", ".plt.sec", ".plt.got");

  private record Stub(long start, long end, long slot) {}

  private Plt() {}

  static List<ElfSymbol> stubs(ElfImage image) {
    List<Stub> stubs =
        SECTIONS.stream()
            .flatMap(name -> image.section(name).stream())
            .flatMap(section -> decode(image, image.contents(section)).stream())
            .toList();
    Map<Long, ElfSymbol> targets = stubs.isEmpty() ? Map.of() : targetsBySlot(image);
    return stubs.stream()
        .flatMap(
            stub ->
                Stream.ofNullable(targets.get(stub.slot()))
                    .map(target -> target.standingAt(stub.start(), stub.end() - stub.start())))
        .toList();
  }

  private static List<Stub> decode(ElfImage image, Cursor in) {
    return switch (image.isa()) {
      case ARM64 -> Arm64.stubs(in);
      case X86_64 -> X64.stubs(in);
      case ARM, CORTEX_M -> Arm.stubs(in);
    };
  }

  /** A stub in .plt.got shares its slot with the code that takes the function's address. */
  private static Map<Long, ElfSymbol> targetsBySlot(ElfImage image) {
    List<ElfSymbol> symbols = SymbolTable.read(image, Section.SHT_DYNSYM);
    List<Relocation> slots = new ArrayList<>(Relocation.readJumpSlots(image));
    if (image.section(".plt.got").isPresent()) {
      slots.addAll(Relocation.readAll(image));
    }
    Map<Long, ElfSymbol> targets = new HashMap<>();
    for (Relocation slot : slots) {
      if (slot.symbol() < symbols.size()) {
        targets.put(slot.address(), symbols.get((int) slot.symbol()));
      }
    }
    return targets;
  }

  /** {@code adrp x16, page; ldr x17, [x16, #offset]; ...; br x17}, perhaps after a {@code bti}. */
  private static final class Arm64 {
    private static final int BTI_C = 0xd503245f;
    private static final int ADRP_X16 = 0x90000010;
    private static final int ADRP_IMMEDIATE = 0x60ffffe0;
    private static final int LDR_X17_X16 = 0xf9400211;
    private static final int LDR_IMMEDIATE = 0x003ffc00;
    private static final int BR_X17 = 0xd61f0220;
    private static final long PAGE = 4096;

    static List<Stub> stubs(Cursor in) {
      List<Stub> stubs = new ArrayList<>();
      long start = 0;
      long slot = 0;
      int previous = 0;
      while (in.remaining() >= Integer.BYTES) {
        long at = in.position();
        int instruction = (int) in.u32();
        if ((instruction & ~ADRP_IMMEDIATE) == ADRP_X16) {
          start = previous == BTI_C ? at - Integer.BYTES : at;
          slot = (at & -PAGE) + pages(instruction) * PAGE;
        } else if ((instruction & ~LDR_IMMEDIATE) == LDR_X17_X16) {
          slot += (long) ((instruction & LDR_IMMEDIATE) >> 10) * Long.BYTES;
        } else if (instruction == BR_X17) {
          stubs.add(new Stub(start, in.position(), slot));
        }
        previous = instruction;
      }
      return stubs;
    }

    /** The signed immediate has its high part in bits 23 to 5, and its low part in 30 and 29. */
    private static int pages(int adrp) {
      return (((adrp << 8) >> 13) << 2) | ((adrp >> 29) & 3);
    }
  }

  /** {@code jmp *offset(%rip)}, perhaps after an {@code endbr64} and with a {@code bnd} prefix. */
  private static final class X64 {
    private static final int ENDBR64 = 0xfa1e0ff3;
    private static final int BND = 0xf2;
    private static final int JMP_RIP_RELATIVE = 0x25ff;
    private static final int ALIGNMENT = 8;

    static List<Stub> stubs(Cursor in) {
      List<Stub> stubs = new ArrayList<>();
      while (in.remaining() >= ALIGNMENT) {
        long start = in.position();
        long bytes = in.signed(Long.BYTES);
        long jump = start;
        if ((int) bytes == ENDBR64 && in.remaining() >= ALIGNMENT) {
          bytes = (bytes >>> Integer.SIZE) | (in.signed(Long.BYTES) << Integer.SIZE);
          jump += Integer.BYTES;
        }
        if ((bytes & 0xff) == BND) {
          bytes >>>= Byte.SIZE;
          jump++;
        }
        if ((short) bytes == JMP_RIP_RELATIVE) {
          long end = jump + Short.BYTES + Integer.BYTES;
          stubs.add(new Stub(start, end, end + (int) (bytes >>> Short.SIZE)));
        }
      }
      return stubs;
    }
  }

  /** A stub adds to the PC until it has the address of its slot, and loads the PC from there. */
  private static final class Arm {
    private static final int ADD_IP_PC = 0xe28fc000;
    private static final int ADD_IP_IP = 0xe28cc000;
    private static final int LDR_PC_IP = 0xe5bcf000;
    private static final int IMMEDIATE = 0xfff;
    private static final int PC_AHEAD = 8;

    static List<Stub> stubs(Cursor in) {
      List<Stub> stubs = new ArrayList<>();
      long start = 0;
      long slot = 0;
      while (in.remaining() >= Integer.BYTES) {
        int instruction = (int) in.u32();
        int immediate = instruction & IMMEDIATE;
        switch (instruction - immediate) {
          case ADD_IP_PC -> {
            start = in.position() - Integer.BYTES;
            slot = start + PC_AHEAD + rotated(immediate);
          }
          case ADD_IP_IP -> slot += rotated(immediate);
          case LDR_PC_IP -> stubs.add(new Stub(start, in.position(), in.wrap(slot + immediate)));
          default -> {} // The PLT's header, padding, or a way in from Thumb code.
        }
      }
      return stubs;
    }

    /** An A32 constant is eight bits, rotated right by twice the four bits above them. */
    private static int rotated(int immediate) {
      return Integer.rotateRight(immediate & 0xff, 2 * (immediate >> Byte.SIZE));
    }
  }
}
