package dev.stowaway.abi.bytes;

import dev.stowaway.abi.AddressRange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Finds the item that covers an address. Where items overlap, the later start hides the earlier.
 */
public final class RangeIndex<T> {
  private final List<T> items;
  private final Function<T, AddressRange> range;

  public RangeIndex(List<T> items, Function<T, AddressRange> range) {
    this.items = new ArrayList<>(items);
    this.items.sort(Comparator.comparingLong(item -> range.apply(item).start()));
    this.range = range;
  }

  public Optional<T> find(long address) {
    int low = 0;
    int high = items.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (range.apply(items.get(middle)).start() <= address) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low > 0 && range.apply(items.get(low - 1)).contains(address)
        ? Optional.of(items.get(low - 1))
        : Optional.empty();
  }
}
