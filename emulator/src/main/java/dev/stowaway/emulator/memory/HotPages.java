package dev.stowaway.emulator.memory;

/**
 * Now and then, between two runs of the CPU, takes the engine's slow check off stores to the pages
 * that most stores go to: the live stack and the smaller data mappings. The guest cannot tell.
 */
public final class HotPages {
  /** A page takes about a tenth of the time of a stop, so the wait grows with their number. */
  private static final int STOPS_PER_PAGE = 8;

  private static final int LEAST_STOPS = 256;
  private static final long MAX_SIZE = 1 << 20;
  private static final int SETTLING_STOPS = 32;
  private static final int SETTLING_INTERVAL = 4;

  private final AddressSpace space;
  private final EngineRegions regions;
  private long untilStack = LEAST_STOPS;
  private long untilData = LEAST_STOPS;
  private int settling;

  HotPages(AddressSpace space, EngineRegions regions) {
    this.space = space;
    this.regions = regions;
  }

  /** Counts a stop of the CPU, and says whether it is time to {@link #refresh}. */
  public boolean isDue() {
    untilData--;
    return --untilStack <= 0;
  }

  public void refresh(long stackPointer) {
    long stackEnd = space.mappingAt(stackPointer).map(Mapping::end).orElse(stackPointer);
    // The calls that the thread is about to make need some room too.
    untilStack =
        LEAST_STOPS + trust(stackPointer - Pages.SIZE, Math.min(stackEnd, stackPointer + MAX_SIZE));
    if (untilData <= 0) {
      untilData = LEAST_STOPS;
      for (Mapping mapping : space.mappings()) {
        boolean hot =
            mapping.protection() == Pages.DATA && mapping.end() - mapping.start() <= MAX_SIZE;
        untilData += hot ? trust(mapping.start(), mapping.end()) : 1;
      }
    }
  }

  /**
   * Threads push each other's pages out of the TLB, which has one place for all of malloc's arenas.
   * A page comes back with its check, and a slice is too short to wait for {@link #refresh}.
   */
  public void threadChanged() {
    settling = SETTLING_STOPS;
  }

  /** Counts a stop, and says whether it is time to {@link #trustPage} the new thread's pages. */
  public boolean isSettling() {
    return settling > 0 && --settling % SETTLING_INTERVAL == 0;
  }

  /** Any number will do: one that is no address of data is ignored. */
  public void trustPage(long address) {
    regions.trustStores(address, address + 1);
  }

  /** Returns the stops that pay for it. */
  private long trust(long start, long end) {
    regions.trustStores(start, end);
    return ((end - start) >> Pages.SHIFT) * STOPS_PER_PAGE;
  }
}
