package dev.stowaway.abi.rtti;

import dev.stowaway.abi.rtti.Adjustment.Step;
import dev.stowaway.abi.rtti.TypeInfo.Base;
import dev.stowaway.abi.rtti.TypeInfo.ClassType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks for an unambiguous public base, in time linear in the size of the hierarchy. */
record BaseSearch(TypeIdentity identity, ClassType derived, ClassType wanted) {
  /** A base, with the way by which it was reached. */
  private record Reached(Base base, @Nullable Reached from) {}

  Optional<Adjustment> find() {
    // With one subobject, every path leads to it, and the most open path decides ([class.paths]).
    return subobjects() == 1 ? publicPath() : Optional.empty();
  }

  /**
   * Counts subobjects of the wanted class: 0, 1, or 2 for more. So no class needs a third visit.
   */
  private int subobjects() {
    Map<Object, Integer> visits = new HashMap<>();
    Set<Object> virtualBases = new HashSet<>();
    Deque<ClassType> pending = new ArrayDeque<>(List.of(derived));
    while (!pending.isEmpty()) {
      for (Base base : pending.pop().bases()) {
        Object key = identity.key(base.type());
        boolean newSubobject = !base.isVirtual() || virtualBases.add(key);
        if (newSubobject && visits.getOrDefault(key, 0) < 2) {
          visits.merge(key, 1, Integer::sum);
          pending.push(base.type());
        }
      }
    }
    return visits.getOrDefault(identity.key(wanted), 0);
  }

  private Optional<Adjustment> publicPath() {
    Set<Object> seen = new HashSet<>();
    Deque<Reached> pending = new ArrayDeque<>();
    derived.bases().forEach(base -> pending.add(new Reached(base, null)));
    while (!pending.isEmpty()) {
      Reached reached = pending.remove();
      ClassType type = reached.base().type();
      if (reached.base().isPublic() && seen.add(identity.key(type))) {
        if (identity.same(type, wanted)) {
          return Optional.of(adjustment(reached));
        }
        type.bases().forEach(base -> pending.add(new Reached(base, reached)));
      }
    }
    return Optional.empty();
  }

  private static Adjustment adjustment(Reached last) {
    List<Step> path = new ArrayList<>();
    for (Reached each = last; each != null; each = each.from()) {
      path.add(new Step(each.base().offset(), each.base().isVirtual()));
    }
    Collections.reverse(path);
    return new Adjustment.ToBase(path);
  }
}
