package dev.stowaway.abi.bytes;

import java.util.HashMap;
import java.util.Map;

/** Strings that are named by their offset in a section. */
public final class StringTable {
  /** Linkers let names share their tails, so all names together can be longer than the table. */
  private static final int MAX_SHARING = 64;

  private final Cursor table;
  private final Map<Long, String> decoded = new HashMap<>();
  private long budget;

  public StringTable(Cursor table) {
    this.table = table;
    this.budget = table.remaining() * MAX_SHARING;
  }

  public synchronized String get(long offset) {
    String string = decoded.get(offset);
    if (string == null) {
      string = table.at(table.position() + offset).string();
      budget -= string.length();
      if (budget < 0) {
        throw table.malformed("its names overlap more than " + MAX_SHARING + " times over");
      }
      decoded.put(offset, string);
    }
    return string;
  }
}
