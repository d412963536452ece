package dev.stowaway.abi.line;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.bytes.RangeIndex;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The functions of one unit, each with the tree of calls that were inlined into it. */
final class UnitScopes {
  private static final int MAX_DEPTH = 1000;
  private static final Set<Integer> NAMED_SCOPES =
      Set.of(
          DebugEntry.CLASS_TYPE,
          DebugEntry.STRUCTURE_TYPE,
          DebugEntry.UNION_TYPE,
          DebugEntry.NAMESPACE,
          DebugEntry.SUBPROGRAM);

  /** A function or an inlined call, by the position of its entry. */
  private record Scope(long position, List<AddressRange> code, List<Scope> inlined) {
    boolean contains(long address) {
      return code.stream().anyMatch(range -> range.contains(address));
    }
  }

  private record Part(AddressRange code, Scope function) {}

  /** What an entry's children lie in: code, and a namespace, class or function. */
  private record Parents(@Nullable Scope scope, @Nullable Long named) {}

  private final Map<Long, Long> namedParents = new HashMap<>();
  private final RangeIndex<Part> functions;

  UnitScopes(DebugSections sections, InfoUnit unit) {
    List<Part> parts = new ArrayList<>();
    Deque<Parents> open = new ArrayDeque<>(List.of(new Parents(null, null)));
    for (Cursor in = unit.entries(); in.hasMore() && !open.isEmpty(); ) {
      DebugEntry entry = unit.next(in);
      if (entry == null) {
        open.pop();
        continue;
      }
      Scope scope = open.element().scope();
      if (entry.tag() == DebugEntry.SUBPROGRAM || entry.tag() == DebugEntry.INLINED_SUBROUTINE) {
        scope = add(entry, CodeRanges.of(sections, unit, entry), scope, parts);
      }
      Long named = open.element().named();
      if (NAMED_SCOPES.contains(entry.tag())) {
        if (named != null) {
          sections.countKept();
          namedParents.put(entry.position(), named);
        }
        named = entry.position();
      }
      if (entry.hasChildren()) {
        open.push(new Parents(scope, named));
      }
      if (open.size() > MAX_DEPTH) {
        throw in.malformed("its entries nest more than " + MAX_DEPTH + " deep");
      }
    }
    functions = new RangeIndex<>(parts, Part::code);
  }

  /** g++ puts a lambda's function inside the one that defines it, though its code is elsewhere. */
  private static Scope add(
      DebugEntry entry, List<AddressRange> code, @Nullable Scope parent, List<Part> parts) {
    Scope scope = new Scope(entry.position(), code, new ArrayList<>(0));
    if (entry.tag() == DebugEntry.SUBPROGRAM) {
      code.forEach(range -> parts.add(new Part(range, scope)));
    } else if (parent != null && !code.isEmpty()) {
      parent.inlined().add(scope);
    }
    return scope;
  }

  /** The positions of the function and the inlined calls at an address, the outermost first. */
  List<Long> at(long address) {
    List<Long> positions = new ArrayList<>();
    Optional<Scope> scope = functions.find(address).map(Part::function);
    while (scope.isPresent()) {
      positions.add(scope.get().position());
      scope = scope.get().inlined().stream().filter(each -> each.contains(address)).findFirst();
    }
    return positions;
  }

  /** The namespace, class or function in which an entry is declared. */
  Optional<Long> parentOf(long position) {
    return Optional.ofNullable(namedParents.get(position));
  }
}
