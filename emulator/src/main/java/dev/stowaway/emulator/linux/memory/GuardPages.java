package dev.stowaway.emulator.linux.memory;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.Mapping;
import dev.stowaway.emulator.memory.Pages;
import java.util.Map;
import java.util.TreeMap;

/** The pages of MADV_GUARD_INSTALL, which fault whatever protection their mapping has. */
final class GuardPages {
  private static final int MAX_PAGES = 1 << 16;

  private final AddressSpace space;

  /** The protection that each page gets back when its guard is removed. */
  private final TreeMap<Long, Integer> protections = new TreeMap<>();

  GuardPages(AddressSpace space) {
    this.space = space;
    space.onUnmap(range -> within(new PageRange(range.start(), range.end())).clear());
  }

  void install(PageRange range) {
    Errno.ENOMEM.when(protections.size() + range.size() / Pages.SIZE > MAX_PAGES);
    for (Mapping part : space.within(range.start(), range.end())) {
      Errno.ENOMEM.when(!space.protect(part.start(), part.end(), Pages.NONE));
      for (long page = part.start(); page < part.end(); page += Pages.SIZE) {
        protections.putIfAbsent(page, part.protection());
      }
    }
  }

  void remove(PageRange range) {
    within(range)
        .forEach(
            (page, protection) ->
                Errno.ENOMEM.when(!space.protect(page, page + Pages.SIZE, protection)));
    within(range).clear();
  }

  /** Puts back the guards in a range that has just been given a protection. */
  void afterProtect(PageRange range, int protection) {
    within(range).replaceAll((page, old) -> protection);
    for (long page : within(range).keySet()) {
      Errno.ENOMEM.when(!space.protect(page, page + Pages.SIZE, Pages.NONE));
    }
  }

  boolean anyIn(PageRange range) {
    return !within(range).isEmpty();
  }

  private Map<Long, Integer> within(PageRange range) {
    return protections.subMap(range.start(), range.end());
  }
}
