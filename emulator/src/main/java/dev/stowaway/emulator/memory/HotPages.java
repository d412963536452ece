package dev.stowaway.emulator.memory;

import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Isa;

/**
 * Periodically removes the engine's slow check for changed code from the pages that most stores go
 * to: the live stack and the smaller data mappings. Only the guest's speed changes.
 */
public final class HotPages {
  /** Treating a page costs about a tenth of a stop, so more pages mean a longer interval. */
  private static final int STOPS_PER_PAGE = 8;

  private static final int LEAST_STOPS = 256;
  private static final long MAX_SIZE = 1 << 20;
  private static final int STOPS_AFTER_SWITCH = 32;
  private static final int INTERVAL_AFTER_SWITCH = 4;

  private final AddressSpace space;
  private final EngineRegions regions;
  private long untilStack = LEAST_STOPS;
  private long untilData = LEAST_STOPS;
  private int stopsAfterSwitch;

  HotPages(AddressSpace space, EngineRegions regions) {
    this.space = space;
    this.regions = regions;
  }

  /** Counts a stop of the CPU or a listener's call, and removes checks when it is time to. */
  public void betweenBlocks(Registers registers, Isa isa) {
    int stackPointer = isa.registers().stackPointer();
    untilData--;
    if (--untilStack <= 0) {
      refresh(registers.get(stackPointer));
    }
    if (stopsAfterSwitch > 0 && --stopsAfterSwitch % INTERVAL_AFTER_SWITCH == 0) {
      // At a landing pad the result register points to the exception, in the thread's own heap.
      for (int register : new int[] {stackPointer, isa.calls().result()}) {
        regions.skipStoreChecks(registers.get(register), registers.get(register) + 1);
      }
    }
  }

  private void refresh(long stackPointer) {
    long stackEnd = space.mappingAt(stackPointer).map(Mapping::end).orElse(stackPointer);
    // The calls that the thread is about to make need some room too.
    untilStack =
        LEAST_STOPS
            + skipStoreChecks(
                stackPointer - Pages.SIZE, Math.min(stackEnd, stackPointer + MAX_SIZE));
    if (untilData <= 0) {
      untilData = LEAST_STOPS;
      for (Mapping mapping : space.mappings()) {
        boolean hot =
            mapping.protection() == Pages.DATA && mapping.end() - mapping.start() <= MAX_SIZE;
        untilData += hot ? skipStoreChecks(mapping.start(), mapping.end()) : 1;
      }
    }
  }

  /**
   * Threads evict each other's pages from the TLB, where all of malloc's arenas share one entry. A
   * page comes back with its check, and a slice is too short to wait for {@link #refresh}.
   */
  public void threadChanged() {
    stopsAfterSwitch = STOPS_AFTER_SWITCH;
  }

  /** Removes the checks, and returns how many stops to wait so that the cost stays small. */
  private long skipStoreChecks(long start, long end) {
    regions.skipStoreChecks(start, end);
    return ((end - start) >> Pages.SHIFT) * STOPS_PER_PAGE;
  }
}
