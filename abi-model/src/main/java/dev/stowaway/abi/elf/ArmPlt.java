package dev.stowaway.abi.elf;

import dev.stowaway.abi.bytes.Cursor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Names the stubs of a 32-bit ARM file's PLT. An EHABI entry points straight at its personality
 * routine, so in a dynamic file it points at a stub, which no symbol covers.
 */
final class ArmPlt {
  // A stub adds to the PC until it has the address of its GOT slot, and jumps through that.
  private static final int ADD_IP_PC = 0xe28fc000;
  private static final int ADD_IP_IP = 0xe28cc000;
  private static final int LDR_PC_IP = 0xe5bcf000;
  private static final int IMMEDIATE = 0xfff;
  private static final int PC_AHEAD = 8;

  private ArmPlt() {}

  static List<ElfSymbol> stubs(ElfImage image) {
    Optional<Section> plt = image.section(".plt");
    if (plt.isEmpty()) {
      return List.of();
    }
    Map<Long, ElfSymbol> targets = targetsBySlot(image);
    List<ElfSymbol> stubs = new ArrayList<>();
    Cursor in = image.contents(plt.get());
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
        case LDR_PC_IP -> {
          ElfSymbol target = targets.get(in.wrap(slot + immediate));
          if (target != null) {
            stubs.add(target.standingAt(start, in.position() - start));
          }
        }
        default -> {} // The PLT's header, padding, or a way in from Thumb code.
      }
    }
    return stubs;
  }

  private static Map<Long, ElfSymbol> targetsBySlot(ElfImage image) {
    List<ElfSymbol> symbols = SymbolTable.read(image, Section.SHT_DYNSYM);
    Map<Long, ElfSymbol> targets = new HashMap<>();
    for (Relocation slot : Relocation.readJumpSlots(image)) {
      if (slot.symbol() < symbols.size()) {
        targets.put(slot.address(), symbols.get((int) slot.symbol()));
      }
    }
    return targets;
  }

  /** An A32 constant is eight bits, rotated right by twice the four bits above them. */
  private static int rotated(int immediate) {
    return Integer.rotateRight(immediate & 0xff, 2 * (immediate >> Byte.SIZE));
  }
}
