package dev.stowaway.emulator.memory;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.unicorn.Engine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The memory regions that are mapped in the engine. Unicorn slows down with each region that it
 * holds, and aborts the process at 1,024, so neighbours are merged when there are many.
 */
final class EngineRegions {
  private static final int MAX_REGIONS = 900;
  private static final int MERGE_INTERVAL = 48;

  private static final int MAX_DISABLED = 64;
  private static final int MAX_COMPARED = 1 << 20;
  private static final int WRITABLE_CODE = Pages.DATA | Pages.EXECUTE;

  private record Region(long start, long end, int protection) {
    byte[] contents(GuestMemory memory) {
      return memory.readBytes(start, (int) (end - start));
    }

    boolean continues(Region before) {
      return before.end == start && before.protection == protection && Bank.offset(start) != 0;
    }
  }

  private final Engine engine;
  private final LongUnaryOperator hostAddress;
  private final TreeMap<Long, Region> regions = new TreeMap<>();

  /**
   * Data regions that stay in the engine with no access allowed. Unmapping a thread's stack takes a
   * millisecond, and the next run will map the same again.
   */
  private final List<Region> disabled = new ArrayList<>();

  /** What the small regions of writable code held at the end of the last run. */
  private final Map<Region, byte[]> writableCode = new HashMap<>();

  private int mergeAt = MERGE_INTERVAL;
  private boolean reused;
  private boolean deferring;
  private boolean inAccess;
  private final List<Region> postponed = new ArrayList<>();

  /** The code that has changed since {@link #syncEngine}, if that has ever been called. */
  private @Nullable Set<AddressRange> changedCode;

  EngineRegions(Engine engine, LongUnaryOperator hostAddress) {
    this.engine = engine;
    this.hostAddress = hostAddress;
  }

  /**
   * Runs a listener to a memory access. Unicorn reads its TLB entry before such a hook and uses it
   * after (store_helper, in cputlb.c), so a change of the mappings, which flushes that entry, waits
   * for {@link #applyPostponed}.
   */
  void duringAccess(Runnable listener) {
    inAccess = true;
    try {
      listener.run();
    } finally {
      inAccess = false;
    }
  }

  void applyPostponed() {
    if (!postponed.isEmpty()) {
      List<Region> changes = List.copyOf(postponed);
      postponed.clear();
      changes.forEach(change -> protect(change.start, change.end, change.protection));
    }
  }

  void protect(long start, long end, int protection) {
    if (inAccess) {
      postponed.add(new Region(start, end, protection));
      return;
    }
    applyPostponed();
    if (deferring) {
      return;
    }
    for (Region old : overlapping(start, end)) {
      remove(old);
      add(old.start, start, old.protection);
      add(end, old.end, old.protection);
    }
    if (protection != Pages.NONE) {
      add(start, end, protection);
    }
    if (regions.size() >= mergeAt) {
      merge();
    }
  }

  /** Keeps changes of the mappings from the engine until {@link #syncEngine}. */
  void deferUpdates(GuestMemory memory) {
    if (!deferring) {
      writableCode.clear();
      for (Region region : regions.values()) {
        if (region.protection == WRITABLE_CODE && region.end - region.start <= MAX_COMPARED) {
          writableCode.put(region, region.contents(memory));
        }
      }
    }
    deferring = true;
    reused = true;
  }

  /** Makes the engine's regions match an address space, and keeps those that already do. */
  void syncEngine(AddressSpace space) {
    deferring = false;
    Set<AddressRange> stale = changedCode == null ? Set.of() : changedCode;
    changedCode = null;
    stale.forEach(range -> dropTranslations(range.start(), range.end()));
    for (Region region : List.copyOf(regions.values())) {
      if (!isStillValid(region, space)) {
        remove(region);
      }
    }
    for (Mapping mapping : space.mappings()) {
      if (mapping.protection() != Pages.NONE) {
        fillGaps(mapping);
      }
    }
    changedCode = new HashSet<>();
  }

  /** Writable code, as all firmware is, is kept only if it is what was last translated. */
  private boolean isStillValid(Region region, AddressSpace space) {
    return space.isMapped(region.start, region.end)
        && space.within(region.start, region.end).stream()
            .allMatch(part -> part.protection() == region.protection)
        && (region.protection != WRITABLE_CODE
            || (writableCode.containsKey(region)
                && Arrays.equals(writableCode.get(region), region.contents(space.memory()))));
  }

  private void fillGaps(Mapping mapping) {
    long from = mapping.start();
    for (Region kept : overlapping(mapping.start(), mapping.end())) {
      add(from, kept.start, mapping.protection());
      from = kept.end;
    }
    add(from, mapping.end(), mapping.protection());
  }

  void dropTranslations(long start, long end) {
    if (deferring) {
      return;
    }
    for (Region region : overlapping(start, end)) {
      if ((region.protection & Pages.EXECUTE) != 0) {
        engine.dropTranslations(Math.max(start, region.start), Math.min(end, region.end));
        if (changedCode != null) {
          changedCode.add(new AddressRange(start, end));
        }
      }
    }
  }

  /** Removes the engine's check for changed code from the data pages in a range. */
  void skipStoreChecks(long start, long end) {
    for (Region region : overlapping(start, end)) {
      if (region.protection == Pages.DATA) {
        engine.skipStoreChecks(Math.max(start, region.start), Math.min(end, region.end));
      }
    }
  }

  private List<Region> overlapping(long start, long end) {
    var before = regions.floorEntry(start);
    long first = before != null && before.getValue().end > start ? before.getKey() : start;
    return start < end ? new ArrayList<>(regions.subMap(first, end).values()) : List.of();
  }

  private void add(long start, long end, int protection) {
    for (long at = start; at < end; at = Bank.endWithin(at, end)) {
      if (regions.size() >= MAX_REGIONS) {
        throw RunEnded.atLimit(
            "the guest's memory is split into more than "
                + MAX_REGIONS
                + " separate regions, which is all that the CPU engine can hold; use fewer threads, fibers or guard pages");
      }
      Region region = new Region(at, Bank.endWithin(at, end), protection);
      if (disabled.remove(region)) {
        engine.protect(at, region.end - at, protection);
      } else {
        unmapDisabled(region);
        engine.map(at, region.end - at, protection, hostAddress.applyAsLong(at));
      }
      regions.put(at, region);
    }
  }

  private void remove(Region region) {
    // Unicorn keeps translations past an unmap, and would run them for what is mapped next.
    dropTranslations(region.start, region.end);
    if (reused && region.protection == Pages.DATA && disabled.size() < MAX_DISABLED) {
      engine.protect(region.start, region.end - region.start, Pages.NONE);
      disabled.add(region);
    } else {
      engine.unmap(region.start, region.end - region.start);
    }
    regions.remove(region.start);
  }

  private void unmapDisabled(Region region) {
    for (Region old : List.copyOf(disabled)) {
      if (old.start < region.end && region.start < old.end) {
        engine.unmap(old.start, old.end - old.start);
        disabled.remove(old);
      }
    }
  }

  private void merge() {
    List<Region> all = new ArrayList<>(regions.values());
    int first = 0;
    for (int next = 1; next <= all.size(); next++) {
      if (next == all.size() || !all.get(next).continues(all.get(next - 1))) {
        if (next - first > 1) {
          all.subList(first, next).forEach(this::remove);
          add(all.get(first).start, all.get(next - 1).end, all.get(first).protection);
        }
        first = next;
      }
    }
    mergeAt = regions.size() + MERGE_INTERVAL;
  }
}
