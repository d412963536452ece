package dev.stowaway.abi.lsda;

import dev.stowaway.abi.bytes.Cursor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;

/** Follows the chains of an LSDA's action table, for one query. */
final class ActionReader {
  private static final int MAX_ENTRIES = 100_000;

  /** Call sites share chains, and a listing spells each out again. */
  private static final int MAX_LISTED = 1_000_000;

  /** Its size counts the actions, and the types of its specifications. */
  private record Chain(List<Action> actions, int size) {}

  private final Cursor table;
  private final TypeTable types;
  private final Map<Long, Chain> chains = new HashMap<>();
  private int entries;
  private int listed;

  ActionReader(Cursor table, TypeTable types) {
    this.table = table;
    this.types = types;
  }

  /** Decodes a call site's action field: 0, or one more than the offset of the first record. */
  List<Action> chain(long action) {
    if (action == 0) {
      return List.of();
    }
    Chain chain = chains.computeIfAbsent(action - 1, this::follow);
    listed += chain.size();
    if (listed > MAX_LISTED) {
      throw table.malformed("its call sites have more than " + MAX_LISTED + " actions in all");
    }
    return chain.actions();
  }

  private Chain follow(long offset) {
    int before = entries;
    List<Action> chain = new ArrayList<>();
    Set<Long> seen = new HashSet<>();
    long next = table.position() + offset;
    while (seen.add(next)) {
      Cursor in = table.at(next);
      chain.add(action(in.sleb()));
      long link = in.position();
      long distance = in.sleb();
      if (distance == 0) {
        return new Chain(List.copyOf(chain), entries - before);
      }
      next = link + distance;
    }
    throw table.malformed("a chain of actions is cyclic");
  }

  private Action action(long selector) {
    count();
    if (selector == 0) {
      return new Action.Cleanup();
    }
    if (selector > 0) {
      return new Action.Catch(selector, types.typeInfo(selector));
    }
    List<Long> allowed = new ArrayList<>();
    LongSupplier list = types.specification(selector);
    for (long type = list.getAsLong(); type != 0; type = list.getAsLong()) {
      count();
      allowed.add(type);
    }
    return new Action.Specification(selector, allowed);
  }

  private void count() {
    if (++entries > MAX_ENTRIES) {
      throw table.malformed("it has more than " + MAX_ENTRIES + " actions and types");
    }
  }
}
