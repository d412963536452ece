package dev.stowaway.unwinder.frames;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A hash table from addresses to values. Unlike a {@code Map}, a look-up allocates nothing. */
final class AddressTable<V> {
  private static final long FIBONACCI = 0x9e3779b97f4a7c15L;

  private long[] keys = new long[4];
  private List<@Nullable V> values = emptyValues(keys.length);
  private int size;

  @Nullable V get(long address) {
    return values.get(indexOf(address));
  }

  /** Adds an address that is not in the table. */
  void add(long address, V value) {
    if (++size * 2 > keys.length) {
      grow();
    }
    place(address, value);
  }

  private void place(long address, V value) {
    int index = indexOf(address);
    keys[index] = address;
    values.set(index, value);
  }

  private int indexOf(long address) {
    int mask = keys.length - 1;
    int index = (int) ((address * FIBONACCI) >>> 32) & mask;
    while (keys[index] != address && values.get(index) != null) {
      index = (index + 1) & mask;
    }
    return index;
  }

  private void grow() {
    long[] oldKeys = keys;
    List<@Nullable V> oldValues = values;
    keys = new long[oldKeys.length * 2];
    values = emptyValues(keys.length);
    for (int i = 0; i < oldKeys.length; i++) {
      V value = oldValues.get(i);
      if (value != null) {
        place(oldKeys[i], value);
      }
    }
  }

  private static <V> List<@Nullable V> emptyValues(int count) {
    return new ArrayList<>(Collections.nCopies(count, null));
  }
}
