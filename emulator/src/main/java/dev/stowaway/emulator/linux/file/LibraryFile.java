package dev.stowaway.emulator.linux.file;

import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.elf.Segment;
import dev.stowaway.emulator.host.SharedObject;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.memory.Pages;
import java.util.OptionalLong;

/**
 * An open shared object. The dynamic loader maps its segments one by one and then closes it, before
 * any of its code runs. The library counts as loaded from that close.
 */
public final class LibraryFile extends ReadOnlyFile {
  private final GuestProcess process;
  private final SharedObject library;
  private OptionalLong bias = OptionalLong.empty();

  LibraryFile(GuestProcess process, SharedObject library) {
    super(library.image().bytes(), library.inode());
    this.process = process;
    this.library = library;
  }

  public String guestPath() {
    return library.guestPath();
  }

  /** Fills a new mapping of this file. */
  public void mapped(long start, long size, long offset, int protection) {
    if (protection != Pages.NONE) {
      process.memory.load(start, slice(offset, size));
    }
    for (Segment segment : library.image().segments()) {
      boolean code = segment.loadable() && segment.executable();
      if (code && (protection & Pages.EXECUTE) != 0 && Pages.floor(segment.offset()) == offset) {
        bias = OptionalLong.of(start - Pages.floor(segment.vaddr()));
      }
    }
  }

  @Override
  public void close() {
    bias.ifPresent(
        at -> process.objects.add(new MappedElf(library.image(), at), library.guestPath()));
  }
}
