package dev.stowaway.emulator.memory;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.engine.Engine;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The accessible memory as the engine has been told it. Unicorn slows down with each region that it
 * holds, and aborts the process at 1,024, so neighbours are merged when there are many.
 */
final class EngineRegions {
  private static final int MAX_REGIONS = 900;
  private static final int MERGE_INTERVAL = 48;

  private static final int MAX_DORMANT = 64;

  private record Region(long start, long end, int protection) {
    boolean continues(Region before) {
      return before.end == start && before.protection == protection && Bank.offset(start) != 0;
    }
  }

  private final Engine engine;
  private final LongUnaryOperator hostAddress;
  private final TreeMap<Long, Region> regions = new TreeMap<>();

  /**
   * Data that the engine still holds, with no access allowed. Unmapping a thread's stack takes it a
   * millisecond, and the next run will map the same again.
   */
  private final List<Region> dormant = new ArrayList<>();

  private int mergeAt = MERGE_INTERVAL;
  private boolean reused;
  private boolean suspended;

  /** The code that has changed since {@link #resume}, if that has ever been called. */
  private @Nullable Set<AddressRange> changedCode;

  EngineRegions(Engine engine, LongUnaryOperator hostAddress) {
    this.engine = engine;
    this.hostAddress = hostAddress;
  }

  void protect(long start, long end, int protection) {
    if (suspended) {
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

  /** Leaves the engine as it is, whatever is mapped and unmapped. */
  void suspend() {
    suspended = true;
    reused = true;
  }

  /** Makes the engine agree with a space again, and keeps the regions that already do. */
  void resume(AddressSpace space) {
    suspended = false;
    Set<AddressRange> stale = changedCode == null ? Set.of() : changedCode;
    changedCode = null;
    stale.forEach(range -> dropTranslations(range.start(), range.end()));
    for (Region region : List.copyOf(regions.values())) {
      if (!isStillGood(region, space)) {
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

  /** The guest may have rewritten code that is writable, and we would not know. */
  private static boolean isStillGood(Region region, AddressSpace space) {
    return region.protection != (Pages.DATA | Pages.EXECUTE)
        && space.isMapped(region.start, region.end)
        && space.within(region.start, region.end).stream()
            .allMatch(part -> part.protection() == region.protection);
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
    if (suspended) {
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

  /** Lets the engine store without looking for code, in as much of a range as is plain data. */
  void trustStores(long start, long end) {
    for (Region region : overlapping(start, end)) {
      if (region.protection == Pages.DATA) {
        engine.trustStores(Math.max(start, region.start), Math.min(end, region.end));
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
      if (dormant.remove(region)) {
        engine.protect(at, region.end - at, protection);
      } else {
        evictDormant(region);
        engine.map(at, region.end - at, protection, hostAddress.applyAsLong(at));
      }
      regions.put(at, region);
    }
  }

  private void remove(Region region) {
    // Unicorn keeps translations past an unmap, and would run them for what is mapped next.
    dropTranslations(region.start, region.end);
    if (reused && region.protection == Pages.DATA && dormant.size() < MAX_DORMANT) {
      engine.protect(region.start, region.end - region.start, Pages.NONE);
      dormant.add(region);
    } else {
      engine.unmap(region.start, region.end - region.start);
    }
    regions.remove(region.start);
  }

  private void evictDormant(Region region) {
    for (Region old : List.copyOf(dormant)) {
      if (old.start < region.end && region.start < old.end) {
        engine.unmap(old.start, old.end - old.start);
        dormant.remove(old);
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
