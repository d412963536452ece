package dev.stowaway.traces.page;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps each distinct value once, so that steps can refer to it by its index. */
final class Pool<T> {
  /** The index that stands for an absent value. */
  static final int NONE = -1;

  private final Map<T, Integer> indexes = new HashMap<>();
  private final List<T> values = new ArrayList<>();

  int add(T value) {
    Integer known = indexes.putIfAbsent(value, values.size());
    if (known != null) {
      return known;
    }
    values.add(value);
    return values.size() - 1;
  }

  List<T> values() {
    return values;
  }
}
