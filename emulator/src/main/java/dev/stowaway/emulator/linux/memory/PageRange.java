package dev.stowaway.emulator.linux.memory;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.Pages;

/** The whole pages that a system call names by an address and a length. */
record PageRange(long start, long end) {
  static PageRange of(AddressSpace space, long start, long length, Errno ifOutside) {
    Errno.EINVAL.when(Pages.floor(start) != start);
    ifOutside.when(length != 0 && !space.layout().isUser(start, length));
    return new PageRange(start, start + Pages.ceil(length));
  }

  /** Fails with ENOMEM if the range has a hole. */
  static PageRange mapped(AddressSpace space, long start, long length) {
    PageRange range = of(space, start, length, Errno.ENOMEM);
    Errno.ENOMEM.when(!space.isMapped(range.start, range.end));
    return range;
  }

  long size() {
    return end - start;
  }
}
