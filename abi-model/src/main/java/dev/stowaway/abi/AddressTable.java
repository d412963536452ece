package dev.stowaway.abi;

import org.jspecify.annotations.Nullable;

/** A hash table from addresses to values. Unlike a {@code Map}, a look-up allocates nothing. */
public final class AddressTable<V> {
  private static final long FIBONACCI = 0x9e3779b97f4a7c15L;
  private static final AddressRange NOTHING = new AddressRange(0, 0);

  private long[] keys = new long[4];
  private @Nullable Object[] values = new Object[keys.length];
  private int size;

  @SuppressWarnings("unchecked") // Only put stores values.
  public @Nullable V get(long address) {
    return (V) values[indexOf(address)];
  }

  public void put(long address, V value) {
    place(address, value);
    if (2 * size > keys.length) {
      rebuild(2 * keys.length, NOTHING);
    }
  }

  public void removeIn(AddressRange range) {
    for (int i = 0; i < keys.length; i++) {
      if (values[i] != null && range.contains(keys[i])) {
        rebuild(keys.length, range);
        return;
      }
    }
  }

  private void place(long address, Object value) {
    int index = indexOf(address);
    size += values[index] == null ? 1 : 0;
    keys[index] = address;
    values[index] = value;
  }

  private int indexOf(long address) {
    int mask = keys.length - 1;
    int index = (int) ((address * FIBONACCI) >>> Integer.SIZE) & mask;
    while (keys[index] != address && values[index] != null) {
      index = (index + 1) & mask;
    }
    return index;
  }

  private void rebuild(int capacity, AddressRange without) {
    long[] oldKeys = keys;
    @Nullable Object[] oldValues = values;
    keys = new long[capacity];
    values = new Object[capacity];
    size = 0;
    for (int i = 0; i < oldKeys.length; i++) {
      Object value = oldValues[i];
      if (value != null && !without.contains(oldKeys[i])) {
        place(oldKeys[i], value);
      }
    }
  }
}
