package dev.stowaway.emulator.memory;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the pages that a guest has written, by comparing them with copies. */
public final class PageChanges {
  /** The most memory to compare at once, and the most to return over all calls. */
  private static final long MAX_BYTES = 32 << 20;

  private static final ByteBuffer ZEROS = ByteBuffer.allocate(Pages.SIZE);

  /** A page with its new contents. */
  public record ChangedPage(long address, ByteBuffer bytes) {}

  private final AddressSpace space;
  private final Map<Long, ByteBuffer> copies = new HashMap<>();
  private long taken;

  public PageChanges(AddressSpace space) {
    this.space = space;
  }

  /** Takes the present contents as the baseline. Returns false if there is too much memory. */
  public boolean takeBaseline() {
    if (taken > MAX_BYTES || writable().stream().mapToLong(Mapping::size).sum() > MAX_BYTES) {
      return false;
    }
    compare();
    return true;
  }

  /** The changes since {@link #takeBaseline}. */
  public List<ChangedPage> take() {
    List<ChangedPage> pages = compare();
    taken += (long) pages.size() * Pages.SIZE;
    return pages;
  }

  private List<ChangedPage> compare() {
    List<ChangedPage> changed = new ArrayList<>();
    for (Mapping mapping : writable()) {
      for (long address = mapping.start(); address < mapping.end(); address += Pages.SIZE) {
        if (!space.memory().page(address).equals(copies.getOrDefault(address, ZEROS))) {
          ByteBuffer copy = ByteBuffer.wrap(space.memory().readBytes(address, Pages.SIZE));
          copies.put(address, copy);
          changed.add(new ChangedPage(address, copy));
        }
      }
    }
    return changed;
  }

  /** A Java runtime's memory is left out: the guest cannot know of it before calling it. */
  private List<Mapping> writable() {
    return space.mappings().stream()
        .filter(mapping -> (mapping.protection() & Pages.WRITE) != 0)
        .filter(mapping -> !mapping.origin().name().equals(AddressSpace.RUNTIME_NAME))
        .toList();
  }
}
