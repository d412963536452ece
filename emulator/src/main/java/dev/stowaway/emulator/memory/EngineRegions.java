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
import java.util.function.BiPredicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The memory regions that are mapped in the engine. Unicorn slows down with each region that it
 * holds, and aborts the process at 1,024. So when there are many, neighbours are merged, and data
 * is merged even across holes, into sparse regions.
 *
 * <p>Changes reach the engine only in {@link #sync}, while it is stopped. Unicorn reads its TLB
 * entry before a memory hook and uses it after (store_helper, in cputlb.c), so a change from inside
 * such a hook, which flushes that entry, would crash the process.
 */
final class EngineRegions {
  private static final int MAX_REGIONS = 900;
  private static final int MERGE_INTERVAL = 48;

  /** With more regions than this after merging, sparse ones are made. */
  private static final int MAX_PLAIN = 96;

  private static final int MAX_DISABLED = 64;
  private static final int MAX_COMPARED = 1 << 20;
  private static final int WRITABLE_CODE = Pages.DATA | Pages.EXECUTE;

  /**
   * A sparse region has data pages and inaccessible ones. The engine is told that it allows
   * nothing, and so asks {@link #allows} about each access that misses its TLB.
   */
  private static final int SPARSE = Pages.NONE;

  private record Region(long start, long end, int protection) {
    byte[] contents(GuestMemory memory) {
      return memory.readBytes(start, (int) (end - start));
    }

    boolean continues(Region before) {
      return before.end == start && before.protection == protection && Bank.offset(start) != 0;
    }

    boolean isData() {
      return protection == Pages.DATA || protection == SPARSE;
    }

    boolean sharesSparseRegionWith(Region before) {
      return isData() && before.isData() && Bank.endWithin(before.start, end) == end;
    }
  }

  private final Engine engine;
  private final AddressSpace space;
  private final GuestMemory memory;
  private final TreeMap<Long, Region> regions = new TreeMap<>();

  /** Where the address space has changed since the last {@link #sync}. */
  private final List<AddressRange> changes = new ArrayList<>();

  /**
   * Data regions that stay in the engine with no access allowed. Unmapping a thread's stack takes a
   * millisecond, and the next run will map the same again.
   */
  private final List<Region> disabled = new ArrayList<>();

  /** What the small regions of writable code held at the end of the last run. */
  private final Map<Region, byte[]> writableCode = new HashMap<>();

  private int mergeAt = MERGE_INTERVAL;
  private boolean reused;
  private boolean reloading;

  /** Whether the TLB may hold a page of a sparse region that is not accessible. */
  private boolean tlbIsStale;

  /** The code that has changed since {@link #endReload}, if that has ever been called. */
  private @Nullable Set<AddressRange> changedCode;

  EngineRegions(Engine engine, AddressSpace space, GuestMemory memory) {
    this.engine = engine;
    this.space = space;
    this.memory = memory;
    engine.beforeRefusing(this::allows);
  }

  void changed(long start, long end) {
    if (!reloading) {
      changes.add(new AddressRange(start, end));
    }
  }

  /** Makes the engine's regions match the address space, and keeps those that already do. */
  void sync() {
    if (!changes.isEmpty()) {
      List<AddressRange> ranges = List.copyOf(changes);
      changes.clear();
      ranges.forEach(range -> update(range.start(), range.end()));
    }
    if (tlbIsStale) {
      // Unicorn 2.0 has no call to flush its TLB, but does so for each new region.
      tlbIsStale = false;
      long spare = space.layout().sparePage();
      engine.map(spare, Pages.SIZE, Pages.NONE, memory.hostAddress(spare));
      engine.unmap(spare, Pages.SIZE);
    }
  }

  /** Keeps the regions and their translations, while the same program is loaded once more. */
  void beginReload() {
    if (!reloading) {
      changes.clear();
      writableCode.clear();
      for (Region region : regions.values()) {
        if (region.protection == WRITABLE_CODE
            && region.end - region.start <= MAX_COMPARED
            && fits(region, region.start, region.end)) {
          writableCode.put(region, region.contents(memory));
        }
      }
    }
    reloading = true;
    reused = true;
  }

  void endReload() {
    reloading = false;
    Set<AddressRange> stale = changedCode == null ? Set.of() : changedCode;
    changedCode = null;
    stale.forEach(range -> dropTranslations(range.start(), range.end()));
    for (Region region : List.copyOf(regions.values())) {
      if (region.protection == SPARSE || isChangedCode(region)) {
        remove(region);
      }
    }
    changed(0, Long.MAX_VALUE);
    sync();
    changedCode = new HashSet<>();
  }

  /** Writable code, as all firmware is, is kept only if it is what was last translated. */
  private boolean isChangedCode(Region region) {
    return region.protection == WRITABLE_CODE
        && !(fits(region, region.start, region.end)
            && Arrays.equals(writableCode.get(region), region.contents(memory)));
  }

  void dropTranslations(long start, long end) {
    if (reloading) {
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

  /** Decides an access that the engine would refuse. */
  private boolean allows(long address, boolean isStore) {
    var entry = regions.floorEntry(address);
    if (entry == null || entry.getValue().protection != SPARSE || address >= entry.getValue().end) {
      return false;
    }
    boolean allowed = memory.allows(address, Pages.DATA);
    if (allowed && isStore) {
      // A store that is checked for changed code comes here even if its page is in the TLB.
      engine.skipStoreCheck(address);
    }
    tlbIsStale |= !allowed;
    return allowed;
  }

  private void update(long start, long end) {
    for (Region old : overlapping(start, end)) {
      long from = Math.max(start, old.start);
      long to = Math.min(end, old.end);
      if (!fits(old, from, to)) {
        cut(old, from, to);
      } else if (old.protection == SPARSE && !hasOnly(Pages.DATA, from, to)) {
        tlbIsStale = true;
      }
    }
    for (Mapping mapping : space.within(start, end)) {
      if (mapping.protection() != Pages.NONE) {
        mergeIfMany();
        fillGaps(mapping);
      }
    }
    mergeIfMany();
  }

  /** Whether a region is right for what is now mapped in a part of it. */
  private boolean fits(Region region, long start, long end) {
    if (region.protection != SPARSE) {
      return hasOnly(region.protection, start, end);
    }
    List<Mapping> parts = space.within(start, end);
    boolean isUnused = parts.isEmpty() && end - start == region.end - region.start;
    return !isUnused
        && parts.stream()
            .allMatch(part -> part.protection() == Pages.DATA || part.protection() == Pages.NONE);
  }

  private boolean hasOnly(int protection, long start, long end) {
    long size = 0;
    for (Mapping part : space.within(start, end)) {
      size += part.protection() == protection && part.charged() ? part.size() : 0;
    }
    return size == end - start;
  }

  private void fillGaps(Mapping mapping) {
    // Pages that are charged at their first use must be asked about.
    int protection = mapping.charged() ? mapping.protection() : SPARSE;
    for (Region sparse : overlapping(mapping.start(), mapping.end())) {
      // A merge may have spanned the hole in which the mapping lies.
      if (sparse.protection == SPARSE && mapping.protection() != Pages.DATA) {
        cut(sparse, mapping.start(), mapping.end());
      }
    }
    long from = mapping.start();
    for (Region kept : overlapping(mapping.start(), mapping.end())) {
      add(from, kept.start, protection);
      from = kept.end;
    }
    add(from, mapping.end(), protection);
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
                + " separate regions, which is all that the CPU engine can hold; map fewer pieces of code or read-only data, or reserve less");
      }
      Region region = new Region(at, Bank.endWithin(at, end), protection);
      if (disabled.remove(region)) {
        engine.protect(at, region.end - at, protection);
      } else {
        unmapDisabled(region);
        engine.map(at, region.end - at, protection, memory.hostAddress(at));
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

  private void cut(Region region, long start, long end) {
    remove(region);
    add(region.start, start, region.protection);
    add(end, region.end, region.protection);
  }

  private void unmapDisabled(Region region) {
    for (Region old : List.copyOf(disabled)) {
      if (old.start < region.end && region.start < old.end) {
        engine.unmap(old.start, old.end - old.start);
        disabled.remove(old);
      }
    }
  }

  private void mergeIfMany() {
    if (regions.size() < mergeAt) {
      return;
    }
    mergeRuns(Region::continues, Region::protection);
    if (regions.size() > MAX_PLAIN) {
      mergeRuns(Region::sharesSparseRegionWith, first -> SPARSE);
    }
    mergeAt = regions.size() + MERGE_INTERVAL;
  }

  private void mergeRuns(BiPredicate<Region, Region> joins, ToIntFunction<Region> protection) {
    List<Region> all = new ArrayList<>(regions.values());
    int first = 0;
    for (int next = 1; next <= all.size(); next++) {
      if (next == all.size() || !joins.test(all.get(next), all.get(next - 1))) {
        if (next - first > 1) {
          all.subList(first, next).forEach(this::remove);
          add(all.get(first).start, all.get(next - 1).end, protection.applyAsInt(all.get(first)));
        }
        first = next;
      }
    }
  }
}
