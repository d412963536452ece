package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.Section;
import dev.stowaway.abi.isa.Arm;
import java.util.Comparator;

/** Where the vector table is at reset, and the two words of it that the core then loads. */
record VectorTable(long address, long stackPointer, long reset) {
  private static final int SIZE = 2 * Integer.BYTES;

  /**
   * Looks at the start of each section that is named after the table, holds code, or lies before
   * all code. An image with no table, as the default linker script gives, starts at its entry
   * point.
   */
  static VectorTable of(ElfImage image) {
    long code =
        image.sections().stream()
            .filter(Section::executable)
            .mapToLong(Section::address)
            .min()
            .orElse(0);
    return image.sections().stream()
        .filter(Section::allocated)
        .filter(section -> isNamed(section) || section.executable() || section.address() < code)
        .sorted(
            Comparator.comparing((Section section) -> !isNamed(section))
                .thenComparingLong(Section::address))
        .filter(section -> image.contents(section).remaining() >= SIZE)
        .map(section -> read(section.address(), image.contents(section)))
        .filter(table -> table.isPlausibleFor(image))
        .findFirst()
        .orElse(new VectorTable(0, MemoryMap.SPARE_RAM.end(), image.entry() | Arm.THUMB_BIT));
  }

  private static boolean isNamed(Section section) {
    return section.name().matches("(?i).*(vector|intvec).*");
  }

  private static VectorTable read(long address, Cursor words) {
    return new VectorTable(address, words.u32(), words.u32());
  }

  private boolean isPlausibleFor(ElfImage image) {
    return stackPointer != 0
        && stackPointer % Integer.BYTES == 0
        && (reset & Arm.THUMB_BIT) != 0
        && image.sections().stream()
            .anyMatch(section -> section.executable() && section.range().contains(reset));
  }
}
