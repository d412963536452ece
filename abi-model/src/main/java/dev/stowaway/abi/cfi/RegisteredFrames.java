package dev.stowaway.abi.cfi;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The call-frame information that a program has handed to its unwinder while it runs. */
public final class RegisteredFrames {
  /** One FDE in guest memory. */
  private record Entry(EhFrame table, EhFrame.Located fde) {}

  /** What one call registered, and the word that its deregistration gives back. */
  private record Registration(List<Entry> entries, long object) {}

  private final Isa isa;
  private final MemoryReader memory;
  private final Map<Long, Registration> registrations = new HashMap<>();
  private final NavigableMap<Long, Entry> byFunction = new TreeMap<>();
  private long changes;

  public RegisteredFrames(Isa isa, MemoryReader memory) {
    this.isa = isa;
    this.memory = memory;
  }

  /**
   * Takes in the FDEs that begin at some addresses.
   *
   * @param key the address by which they will be deregistered
   * @param maxFdes how many to read from each, unless an empty entry comes first
   */
  public void register(long key, List<Long> starts, int maxFdes, long object) {
    List<Entry> entries = new ArrayList<>();
    for (long start : starts) {
      Cursor in = Cursor.of("the registered table at " + hex(start), memory, isa.wordSize(), start);
      EhFrame table = new EhFrame(isa, in, Optional.empty());
      table.entries(maxFdes).forEach(fde -> entries.add(new Entry(table, fde)));
    }
    entries.forEach(entry -> byFunction.put(entry.fde.function().start(), entry));
    registrations.put(key, new Registration(entries, object));
    changes += entries.size();
  }

  /** Forgets a registration, and returns its object; 0 if there was none. */
  public long deregister(long key) {
    Registration gone = registrations.remove(key);
    if (gone == null) {
      return 0;
    }
    gone.entries.forEach(entry -> byFunction.remove(entry.fde.function().start(), entry));
    changes += gone.entries.size();
    return gone.object;
  }

  /** A number that is different whenever the tables are. */
  public long version() {
    return changes;
  }

  public Optional<EhFrame.Located> locate(long address) {
    return entryAt(address).map(Entry::fde);
  }

  public Optional<FrameDescription> describe(long address) {
    return entryAt(address).map(entry -> entry.table.describe(entry.fde, address, 0));
  }

  private Optional<Entry> entryAt(long address) {
    return Optional.ofNullable(byFunction.floorEntry(address))
        .map(Map.Entry::getValue)
        .filter(entry -> entry.fde.function().contains(address));
  }
}
