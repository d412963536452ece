package dev.stowaway.emulator.linux.exec;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.Segment;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.Mapping;
import dev.stowaway.emulator.memory.Mapping.Origin;
import dev.stowaway.emulator.memory.Pages;

/** Maps an ELF file's segments, as the kernel does for a program and its dynamic loader. */
final class ElfLoader {
  private ElfLoader() {}

  /** Maps each segment at its own address plus a bias. */
  static void map(AddressSpace space, ElfImage image, long bias, String guestPath) {
    Origin origin = Origin.file(guestPath);
    for (Segment segment : image.segments()) {
      if (segment.loadable() && segment.memSize() != 0) {
        map(space, image, segment, bias + segment.vaddr(), origin);
      }
    }
  }

  private static void map(
      AddressSpace space, ElfImage image, Segment segment, long address, Origin origin) {
    if (!space.layout().isUser(address, segment.memSize())
        || segment.fileSize() > segment.memSize()) {
      throw new StowawayException(
          "%s has a segment at 0x%x that a Linux process cannot map; link it as a Linux program, or as firmware with -mcpu=cortex-m4"
              .formatted(image.name(), segment.vaddr()));
    }
    int protection =
        Pages.READ
            | (segment.writable() ? Pages.WRITE : 0)
            | (segment.executable() ? Pages.EXECUTE : 0);
    long start = Pages.floor(address);
    int shared = space.mappingAt(start).map(Mapping::protection).orElse(Pages.NONE);
    if (shared != Pages.NONE) {
      // The page also holds the end of the segment before.
      space.protect(start, start + Pages.SIZE, shared | protection);
      start += Pages.SIZE;
    }
    long end = Pages.ceil(address + segment.memSize());
    if (start < end) {
      space.map(start, end, protection, origin);
    }
    if (segment.fileSize() > 0) {
      var contents = image.bytes().slice((int) segment.offset(), (int) segment.fileSize());
      space.memory().load(address, contents);
    }
  }
}
