package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.Section;
import dev.stowaway.abi.isa.Arm;
import java.util.Comparator;
import java.util.Optional;

/** The first two words of a vector table, which a core loads at reset. */
record VectorTable(long stackPointer, long reset) {
  private static final int SIZE = 2 * Integer.BYTES;

  /**
   * Finds the table at the start of the image's lowest section or of one that is named for it. An
   * image from the toolchain's default linker script has none, and starts as under a debugger.
   */
  static VectorTable of(ElfImage image) {
    Optional<Section> lowest =
        image.sections().stream()
            .filter(section -> section.executable() || (section.allocated() && isNamed(section)))
            .filter(section -> section.size() >= SIZE)
            .min(
                Comparator.comparing((Section section) -> !isNamed(section))
                    .thenComparingLong(Section::address));
    return lowest
        .map(image::contents)
        .filter(words -> words.remaining() >= SIZE)
        .map(VectorTable::read)
        .filter(table -> table.isPlausibleFor(image))
        .orElse(new VectorTable(MemoryMap.SPARE_RAM.end(), image.entry() | Arm.THUMB_BIT));
  }

  private static boolean isNamed(Section section) {
    return section.name().matches("(?i).*(vector|intvec).*");
  }

  private static VectorTable read(Cursor words) {
    return new VectorTable(words.u32(), words.u32());
  }

  private boolean isPlausibleFor(ElfImage image) {
    return stackPointer != 0
        && stackPointer % Integer.BYTES == 0
        && (reset & Arm.THUMB_BIT) != 0
        && image.sections().stream()
            .anyMatch(section -> section.executable() && section.range().contains(reset));
  }
}
