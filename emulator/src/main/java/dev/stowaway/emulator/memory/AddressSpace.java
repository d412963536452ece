package dev.stowaway.emulator.memory;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.Limit;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.memory.Mapping.Origin;
import dev.stowaway.emulator.unicorn.Engine;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Which pages are mapped, and how. Ranges are page-aligned and lie within {@link AddressLayout}.
 */
public final class AddressSpace implements AutoCloseable {
  /** Linux's {@code vm.max_map_count}. */
  private static final int MAX_MAPPINGS = 65_530;

  /** How much of a {@linkplain #tryReserve reservation} is charged at a time. */
  private static final long RESERVATION_STEP = 256 << 10;

  /** The engine needs a region for each bank of a reservation. */
  private static final long MAX_RESERVATION = 32L << 30;

  private static final long MAX_KEPT_FILE = 8 << 20;

  static final String RUNTIME_NAME = "[runtime]";

  private final TreeMap<Long, Mapping> mappings = new TreeMap<>();
  private final List<Consumer<AddressRange>> unmapListeners = new ArrayList<>();
  private final GuestMemory memory;
  private final EngineRegions regions;
  private final AddressLayout layout;
  private final long limit;
  private long guestLimit = Long.MAX_VALUE;
  private long runtimeEnd;
  private long charged;

  /** The part of {@code charged} that a Java runtime has mapped, which the limit leaves out. */
  private long runtimeBytes;

  private Consumer<AddressRange> beforeUnmap = range -> {};
  private boolean exhausted;
  private boolean reused;
  private List<Mapping> permanent = List.of();

  /** The search for free space starts here, and goes higher only if nothing below is free. */
  private long searchFrom;

  public AddressSpace(Engine engine, AddressLayout layout, long limit) {
    this.layout = layout;
    runtimeEnd = layout.runtime();
    searchFrom = layout.mmapTop();
    this.limit = limit;
    this.memory = new GuestMemory(this::dropTranslations, this::chargeReserved);
    this.regions = new EngineRegions(engine, this, memory);
  }

  public AddressLayout layout() {
    return layout;
  }

  public GuestMemory memory() {
    return memory;
  }

  public Collection<Mapping> mappings() {
    return mappings.values();
  }

  /** Reports each range that is unmapped or replaced by a new mapping. */
  public void onUnmap(Consumer<AddressRange> listener) {
    unmapListeners.add(listener);
  }

  /** Reports each such range while its pages can still be read. There is one such listener. */
  public void beforeUnmap(Consumer<AddressRange> listener) {
    beforeUnmap = listener;
  }

  /** Whether a request was refused only because earlier ones had used the memory up. */
  public boolean wasExhausted() {
    return exhausted;
  }

  public long chargedBytes() {
    return charged;
  }

  /** Maps zeroed pages in place of whatever was there. Returns false if a limit forbids it. */
  public boolean tryMap(long start, long end, int protection, Origin origin) {
    boolean accessible = protection != Pages.NONE;
    if (!fitsLimits(start, end, accessible)) {
      return false;
    }
    unmap(start, end);
    put(new Mapping(start, end, readable(protection), origin, accessible));
    apply(start, end, protection);
    return true;
  }

  /** Maps zeroed data pages that count against the limit only from their first use. */
  public boolean tryReserve(long start, long end, Origin origin) {
    if (end - start < Bank.SIZE) {
      return tryMap(start, end, Pages.DATA, origin);
    }
    if (end - start > Math.min(MAX_RESERVATION, guestLimit - charged)
        || mappings.size() >= MAX_MAPPINGS) {
      return false;
    }
    unmap(start, end);
    put(new Mapping(start, end, Pages.DATA, origin, false));
    memory.protect(start, end, GuestMemory.RESERVED);
    regions.changed(start, end);
    return true;
  }

  private void chargeReserved(long address) {
    long start = address & -RESERVATION_STEP;
    Mapping reserved = mappingAt(address).orElseThrow();
    long end = Math.min(start + RESERVATION_STEP, reserved.end());
    protect(Math.max(start, reserved.start()), end, Pages.DATA);
  }

  /** Maps pages, and ends the run if a limit forbids it. */
  public void map(long start, long end, int protection, Origin origin) {
    if (!tryMap(start, end, protection, origin)) {
      throw RunEnded.atLimit(limitMessage());
    }
  }

  /** Maps pages for a Java runtime, with a gap after them, and returns their address. */
  public long mapForRuntime(long size, int protection) {
    long start = runtimeEnd;
    long end = start + Pages.ceil(Math.max(size, 1));
    runtimeBytes += end - start;
    map(start, end, protection, Origin.anonymous(RUNTIME_NAME));
    runtimeEnd = end + Pages.SIZE;
    return start;
  }

  /** Sets the guest's RLIMIT_AS. A refusal under it does not count as reaching our limit. */
  public void setGuestLimit(long bytes) {
    guestLimit = bytes;
  }

  public String limitMessage() {
    return "the guest needs more than its limit of %s of memory; raise %s, allocate less, or join finished threads to free their stacks"
        .formatted(Limit.MEMORY.describe(limit), Limit.MEMORY.option());
  }

  public void unmap(long start, long end) {
    beforeUnmap.accept(new AddressRange(start, end));
    List<Mapping> removed = cut(start, end);
    if (removed.isEmpty()) {
      return;
    }
    apply(start, end, Pages.NONE);
    for (Mapping old : removed) {
      if (old.charged()) {
        // The next run will load the same files, and a page fault costs more than zeroing a page.
        boolean keep = reused && old.origin().isFile() && old.size() <= MAX_KEPT_FILE;
        memory.zero(old.start(), old.end(), keep);
      }
    }
    searchFrom = Math.min(layout.mmapTop(), Math.max(searchFrom, end));
    unmapListeners.forEach(listener -> listener.accept(new AddressRange(start, end)));
  }

  /** Changes a protection. Returns false if the range has a hole or a limit forbids it. */
  public boolean protect(long start, long end, int protection) {
    boolean accessible = protection != Pages.NONE;
    if (!isMapped(start, end) || !fitsLimits(start, end, accessible)) {
      return false;
    }
    for (Mapping old : cut(start, end)) {
      boolean charge = accessible || old.charged();
      put(new Mapping(old.start(), old.end(), readable(protection), old.origin(), charge));
    }
    apply(start, end, protection);
    return true;
  }

  public Optional<Mapping> mappingAt(long address) {
    var entry = mappings.floorEntry(address);
    return entry != null && address < entry.getValue().end()
        ? Optional.of(entry.getValue())
        : Optional.empty();
  }

  /** The parts of mappings that lie within a range. */
  public List<Mapping> within(long start, long end) {
    List<Mapping> parts = new ArrayList<>();
    for (Mapping each : overlapping(start, end)) {
      parts.add(each.between(Math.max(start, each.start()), Math.min(end, each.end())));
    }
    return parts;
  }

  public boolean isMapped(long start, long end) {
    long size = 0;
    for (Mapping part : within(start, end)) {
      size += part.size();
    }
    return size == end - start;
  }

  public boolean isFree(long start, long end) {
    return overlapping(start, end).isEmpty();
  }

  /** A free range, searched for from the top downwards as Linux does. */
  public OptionalLong findFree(long size) {
    long top = searchFrom;
    for (Mapping below : mappings.headMap(top, false).descendingMap().values()) {
      if (top - below.end() >= size) {
        break;
      }
      top = below.start();
    }
    if (top - AddressLayout.LOWEST >= size) {
      searchFrom = top;
      return OptionalLong.of(top - size);
    }
    if (searchFrom == layout.mmapTop()) {
      return OptionalLong.empty();
    }
    searchFrom = layout.mmapTop();
    return findFree(size);
  }

  /** Makes the engine translate a range's code afresh. */
  public void dropTranslations(long start, long end) {
    regions.dropTranslations(start, end);
  }

  /** Tells the engine, which must be stopped, what has been mapped and unmapped. */
  public void syncEngine() {
    regions.sync();
  }

  /** Makes what is mapped now the state that {@link #reset} goes back to. */
  public void markPermanent() {
    permanent = List.copyOf(mappings.values());
  }

  /** Unmaps all that a run has mapped. The engine is not told until {@link #endReload}. */
  public void reset() {
    unmapListeners.clear();
    beforeUnmap = range -> {};
    reused = true;
    regions.beginReload();
    for (Mapping each : List.copyOf(mappings.values())) {
      if (!permanent.contains(each)) {
        unmap(each.start(), each.end());
      }
    }
    guestLimit = Long.MAX_VALUE;
    exhausted = false;
    runtimeBytes = 0;
    runtimeEnd = layout.runtime();
    searchFrom = layout.mmapTop();
  }

  /** Updates the engine, which keeps its translations: code must be as it was at the last call. */
  public void endReload() {
    regions.endReload();
  }

  /** Frees the host's memory, which the engine must not use again. */
  @Override
  public void close() {
    memory.release();
  }

  private boolean fitsLimits(long start, long end, boolean accessible) {
    long more = accessible ? end - start : 0;
    for (Mapping part : within(start, end)) {
      more -= part.charged() ? part.size() : 0;
    }
    if (more > 0 && more > guestLimit - charged) {
      return false;
    }
    boolean fits = more <= limit - (charged - runtimeBytes);
    exhausted |= !fits && more <= limit;
    return fits && mappings.size() < MAX_MAPPINGS;
  }

  /** None of our ISAs has pages that can be written or run but not read. */
  private static int readable(int protection) {
    return protection == Pages.NONE ? protection : protection | Pages.READ;
  }

  private void apply(long start, long end, int protection) {
    memory.protect(start, end, readable(protection));
    regions.changed(start, end);
  }

  private List<Mapping> overlapping(long start, long end) {
    var before = mappings.floorEntry(start);
    long first = before != null && before.getValue().end() > start ? before.getKey() : start;
    return start < end ? new ArrayList<>(mappings.subMap(first, end).values()) : List.of();
  }

  /** Takes a range out of the table, and returns what was in it. */
  private List<Mapping> cut(long start, long end) {
    List<Mapping> parts = within(start, end);
    for (Mapping old : overlapping(start, end)) {
      remove(old);
      if (old.start() < start) {
        put(old.between(old.start(), start));
      }
      if (end < old.end()) {
        put(old.between(end, old.end()));
      }
    }
    return parts;
  }

  private void put(Mapping mapping) {
    Mapping merged = mapping;
    var before = mappings.lowerEntry(mapping.start());
    if (before != null && mapping.continues(before.getValue())) {
      remove(before.getValue());
      merged = merged.between(before.getKey(), merged.end());
    }
    Mapping after = mappings.get(mapping.end());
    if (after != null && after.continues(mapping)) {
      remove(after);
      merged = merged.between(merged.start(), after.end());
    }
    mappings.put(merged.start(), merged);
    charged += merged.charged() ? merged.size() : 0;
  }

  private void remove(Mapping mapping) {
    mappings.remove(mapping.start());
    charged -= mapping.charged() ? mapping.size() : 0;
  }
}
