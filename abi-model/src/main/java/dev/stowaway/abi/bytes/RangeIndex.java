package dev.stowaway.abi.bytes;

import dev.stowaway.abi.AddressRange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Finds the item that covers an address. Where items overlap, the later start hides the earlier.
 */
public final class RangeIndex<T> {
  private record Entry<T>(long start, AddressRange range, T item) implements Comparable<Entry<T>> {
    @Override
    public int compareTo(Entry<T> other) {
      return Long.compare(start, other.start);
    }
  }

  private final List<Entry<T>> entries = new ArrayList<>();

  public RangeIndex(List<T> items, Function<T, AddressRange> rangeOf) {
    for (T item : items) {
      AddressRange range = rangeOf.apply(item);
      entries.add(new Entry<>(range.start(), range, item));
    }
    Collections.sort(entries);
  }

  public Optional<T> find(long address) {
    int low = 0;
    int high = entries.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (entries.get(middle).start <= address) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low > 0 && entries.get(low - 1).range.contains(address)
        ? Optional.of(entries.get(low - 1).item)
        : Optional.empty();
  }
}
