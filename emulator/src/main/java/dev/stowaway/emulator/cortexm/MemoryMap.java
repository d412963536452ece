package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.Segment;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.Mapping.Origin;
import dev.stowaway.emulator.memory.Pages;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The board's memory: that of Arm's MPS2, and whatever else an image was linked for. The regions
 * are those of the ARMv7-M system address map.
 */
final class MemoryMap {
  /** From here to the end of the external RAM, memory is the simulator's own. */
  static final long RESERVED = 0x9800_0000L;

  /** The RAM that holds the stack of a program that does not place its own. */
  static final AddressRange SPARE_RAM = new AddressRange(0x2100_0000L, 0x2200_0000L);

  static final AddressRange PRIVATE_PERIPHERALS = new AddressRange(0xe000_0000L, 0xe010_0000L);

  private static final List<AddressRange> MPS2 =
      List.of(
          new AddressRange(0, 0x0040_0000L),
          new AddressRange(0x2000_0000L, 0x2040_0000L),
          SPARE_RAM);

  /** An image does not give its chip's memory sizes, so RAM is added in blocks of this size. */
  private static final long WINDOW = 1 << 20;

  private static final AddressRange PERIPHERALS = new AddressRange(0x4000_0000L, 0x6000_0000L);
  private static final AddressRange DEVICES = new AddressRange(0xa000_0000L, 1L << Integer.SIZE);
  private static final AddressRange SIMULATOR_MEMORY = new AddressRange(RESERVED, DEVICES.start());
  private static final long SYSTEM = 0xe000_0000L;

  private static final Map<String, AddressRange> CORE_PERIPHERALS =
      Map.of(
          "the bit-band alias", new AddressRange(0x2200_0000L, 0x2400_0000L),
          "the ITM", new AddressRange(0xe000_0000L, 0xe000_1000L),
          "the DWT", new AddressRange(0xe000_1000L, 0xe000_2000L),
          "the system control block", new AddressRange(0xe000_ed00L, 0xe000_ed90L),
          "the MPU", new AddressRange(0xe000_ed90L, 0xe000_edf0L));

  private final AddressSpace space;
  private List<Segment> segments = List.of();

  MemoryMap(AddressSpace space) {
    this.space = space;
    MPS2.forEach(ram -> space.map(ram.start(), ram.end(), Pages.DATA, Origin.anonymous("[ram]")));
  }

  /** Stores each segment where a flash programmer would, for start-up code to copy from. */
  void load(ElfImage image) {
    segments = image.segments().stream().filter(MemoryMap::needsMemory).toList();
    for (Segment segment : segments) {
      provide(image, segment.vaddr(), segment.memSize());
      if (segment.executable()) {
        long end = Pages.ceil(segment.range().end());
        space.protect(Pages.floor(segment.vaddr()), end, Pages.DATA | Pages.EXECUTE);
      }
      if (segment.fileSize() != 0) {
        provide(image, segment.paddr(), segment.fileSize());
        var contents = image.bytes().slice((int) segment.offset(), (int) segment.fileSize());
        space.memory().load(segment.paddr(), contents);
      }
    }
  }

  /** A segment with no contents needs no memory if it only names a peripheral's registers. */
  private static boolean needsMemory(Segment segment) {
    return segment.loadable()
        && segment.memSize() != 0
        && (segment.fileSize() != 0 || !isRegister(segment.vaddr()));
  }

  private static boolean isRegister(long address) {
    return PERIPHERALS.contains(address) || address >= SYSTEM;
  }

  long loadAddress(long address) {
    return segments.stream()
        .filter(each -> address >= each.vaddr() && address < each.vaddr() + each.fileSize())
        .mapToLong(each -> each.paddr() + address - each.vaddr())
        .findFirst()
        .orElse(address);
  }

  /** Makes sure that there is memory in a range. */
  void provide(ElfImage image, long start, long size) {
    for (long at = start & -WINDOW; at < start + size; at += WINDOW) {
      if (isRegister(at) || SIMULATOR_MEMORY.contains(at)) {
        throw new StowawayException(
            "%s needs memory at 0x%x, where the board has none; link it for addresses under 0x%x"
                .formatted(image.name(), Math.max(at, start), PERIPHERALS.start()));
      }
      if (space.isFree(at, at + WINDOW)) {
        space.map(at, at + WINDOW, Pages.DATA, Origin.anonymous("[ram]"));
      }
    }
  }

  /** Whether the default memory map forbids running code at an address (Armv7-M ARM, B3.1). */
  static boolean isExecuteNever(long address) {
    return PERIPHERALS.contains(address) || DEVICES.contains(address);
  }

  /** What a real chip would have at an address, if that is not memory. */
  static Optional<String> peripheralAt(long address) {
    return CORE_PERIPHERALS.entrySet().stream()
        .filter(each -> each.getValue().contains(address))
        .map(Map.Entry::getKey)
        .findFirst()
        .or(() -> isExecuteNever(address) ? Optional.of("a peripheral") : Optional.empty());
  }
}
