package dev.stowaway.abi.cfi;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.LimitException;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The call-frame information that a program has handed to its unwinder while it runs. Each way to
 * register takes the address by which the table is deregistered, and the word that this gives back.
 */
public final class RegisteredFrames {
  /** Bounds the host's memory. It counts FDEs and registrations. */
  static final int MAX_HELD = 1 << 19;

  /** Bounds the time for one array, whose lists may all be the same long run of CIEs. */
  static final int MAX_READS = 1 << 24;

  /** One FDE in guest memory. */
  private record Entry(EhFrame table, EhFrame.Located fde) {}

  /** Of two FDEs for one function the newer counts, until it is deregistered. */
  private record Key(long function, long sequence) {}

  /**
   * What one call registered.
   *
   * @param older an earlier registration of the same address
   */
  private record Registration(List<Key> keys, long object, @Nullable Registration older) {}

  private final Isa isa;
  private final MemoryReader memory;
  private final Map<Long, Registration> registrations = new HashMap<>();
  private final NavigableMap<Key, Entry> byFunction =
      new TreeMap<>(Comparator.comparingLong(Key::function).thenComparingLong(Key::sequence));
  private long changes;
  private int held;
  private long readsLeft = Long.MAX_VALUE;

  public RegisteredFrames(Isa isa, MemoryReader memory) {
    this.isa = isa;
    this.memory =
        (address, size) -> {
          if (--readsLeft < 0) {
            throw tooMany("a registered table takes over %d reads".formatted(MAX_READS));
          }
          return memory.read(address, size);
        };
  }

  /** Remembers only the object, for a table that is known already. */
  public void registerNothing(long address, long object) {
    register(address, object, entries -> {});
  }

  public void registerFde(long address, long object) {
    register(address, object, entries -> read(address, 1, entries));
  }

  /** A list of FDEs that ends with an empty entry. */
  public void registerList(long address, long object) {
    register(address, object, entries -> read(address, MAX_HELD, entries));
  }

  /** An array of such lists, which ends with a null pointer. */
  public void registerArray(long address, long object) {
    register(
        address,
        object,
        entries -> {
          Cursor in = cursor(address);
          for (long list = in.word(); list != 0; list = in.word()) {
            read(list, MAX_HELD, entries);
          }
        });
  }

  private void register(long address, long object, Consumer<List<Entry>> reader) {
    List<Entry> entries = new ArrayList<>();
    readsLeft = MAX_READS;
    try {
      reader.accept(entries);
    } finally {
      readsLeft = Long.MAX_VALUE;
    }
    requireRoom(entries);
    List<Key> keys = new ArrayList<>();
    for (Entry entry : entries) {
      Key key = new Key(entry.fde.function().start(), ++changes);
      byFunction.put(key, entry);
      keys.add(key);
    }
    registrations.put(address, new Registration(keys, object, registrations.get(address)));
    held += 1 + keys.size();
  }

  private void read(long list, int maxFdes, List<Entry> entries) {
    EhFrame table = new EhFrame(isa, cursor(list), Optional.empty());
    table.entries(maxFdes).forEach(fde -> entries.add(new Entry(table, fde)));
    requireRoom(entries);
  }

  private Cursor cursor(long address) {
    return Cursor.of("the registered table at " + hex(address), memory, isa.wordSize(), address);
  }

  private void requireRoom(List<Entry> entries) {
    if (held + entries.size() >= MAX_HELD) {
      throw tooMany("more than %d tables and FDEs are registered".formatted(MAX_HELD));
    }
  }

  private static LimitException tooMany(String problem) {
    return new LimitException(problem + "; register fewer at a time, or use --scheme stock");
  }

  /** Forgets the newest registration of an address, and returns its object; 0 if there was none. */
  public long deregister(long address) {
    Registration gone = registrations.get(address);
    if (gone == null) {
      return 0;
    }
    registrations.compute(address, (unused, newest) -> gone.older);
    gone.keys.forEach(byFunction::remove);
    changes += gone.keys.size();
    held -= 1 + gone.keys.size();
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
    return Optional.ofNullable(byFunction.floorEntry(new Key(address, Long.MAX_VALUE)))
        .map(Map.Entry::getValue)
        .filter(entry -> entry.fde.function().contains(address));
  }
}
