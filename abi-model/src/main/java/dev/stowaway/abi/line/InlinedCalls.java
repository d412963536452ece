package dev.stowaway.abi.line;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.bytes.Lazy;
import dev.stowaway.abi.bytes.RangeIndex;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.line.DebugEntry.Attribute;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * The calls that a compiler has inlined, from .debug_info (DWARF 5, section 3.3.8; versions 2 to 4
 * too). A unit's entries are read when an address in it is first looked up.
 */
public final class InlinedCalls {
  private static final int MAX_REFERENCES = 16;
  private static final int MAX_QUALIFIERS = 16;
  private static final int MAX_NAME_LENGTH = 4096;

  /**
   * A function, or one inlined copy of it.
   *
   * @param id tells two copies of a function apart
   * @param function its mangled name or, where the compiler gives none, its qualified name
   * @param definition where its definition begins
   * @param call the call that this copy stands for; empty for the function that holds the code
   */
  public record Scope(
      long id, String function, Optional<SourceLine> definition, Optional<SourceLine> call) {}

  private record Part(AddressRange code, InfoUnit unit) {}

  private record Units(NavigableMap<Long, InfoUnit> byPosition, RangeIndex<Part> byAddress) {}

  private record Located(InfoUnit unit, DebugEntry entry) {
    Optional<String> string(Attribute attribute) {
      return entry.get(attribute).flatMap(unit::string);
    }
  }

  private final DebugSections sections;
  private final Lazy<Units> units = new Lazy<>(this::index);
  private final Map<InfoUnit, UnitScopes> scopes = new HashMap<>();
  private final Map<Long, Scope> described = new HashMap<>();

  /** Takes the contents of sections by name. A missing one is empty. */
  public InlinedCalls(Function<String, Cursor> sections) {
    this.sections = new DebugSections(sections);
  }

  /** Those of a file. There are none if it was built without {@code -g}. */
  public static InlinedCalls of(ElfImage image) {
    return new InlinedCalls(DebugSections.of(image));
  }

  /**
   * The function at one of the file's own addresses, and then each inlined call that the address
   * lies in, from the outside in.
   */
  public List<Scope> scopesAt(long fileAddress) {
    sections.beginLookUp();
    return units.get().byAddress().find(fileAddress).stream()
        .flatMap(part -> scopesOf(part.unit()).at(fileAddress).stream())
        .map(position -> described.computeIfAbsent(position, this::describe))
        .toList();
  }

  private Units index() {
    NavigableMap<Long, InfoUnit> byPosition = new TreeMap<>();
    Map<Long, Abbreviations> tables = new HashMap<>();
    List<Part> parts = new ArrayList<>();
    for (Cursor in = sections.at(".debug_info", 0); in.hasMore(); ) {
      InfoUnit.read(
              in,
              sections,
              offset -> tables.computeIfAbsent(offset, at -> new Abbreviations(sections, at)))
          .ifPresent(unit -> byPosition.put(unit.root.position(), unit));
    }
    for (InfoUnit unit : byPosition.values()) {
      CodeRanges.of(sections, unit, unit.root).forEach(code -> parts.add(new Part(code, unit)));
    }
    return new Units(byPosition, new RangeIndex<>(parts, Part::code));
  }

  private UnitScopes scopesOf(InfoUnit unit) {
    return scopes.computeIfAbsent(unit, each -> new UnitScopes(sections, each));
  }

  private Scope describe(long position) {
    List<Located> origins = origins(position);
    String function =
        first(origins, each -> each.string(Attribute.LINKAGE_NAME))
            .or(() -> first(origins, each -> each.string(Attribute.MIPS_LINKAGE_NAME)))
            .orElseGet(() -> qualifiedName(origins));
    return new Scope(
        position,
        function.substring(0, Math.min(function.length(), MAX_NAME_LENGTH)),
        definition(origins).or(() -> parent(origins).flatMap(InlinedCalls::definition)),
        line(origins.subList(0, 1), Attribute.CALL_FILE, Attribute.CALL_LINE));
  }

  /** g++ gives a lambda's line only to the class that it lies in. */
  private static Optional<SourceLine> definition(List<Located> origins) {
    return line(origins, Attribute.DECL_FILE, Attribute.DECL_LINE);
  }

  /** The namespace, class or function in which something is declared. */
  private Optional<List<Located>> parent(List<Located> origins) {
    Located declaration = origins.get(origins.size() - 1);
    return scopesOf(declaration.unit()).parentOf(declaration.entry().position()).map(this::origins);
  }

  /** An entry, and those that it takes its other attributes from (sections 2.13.2 and 3.3.8.2). */
  private List<Located> origins(long position) {
    List<Located> origins = new ArrayList<>();
    for (Optional<Long> next = Optional.of(position); next.isPresent(); ) {
      Map.Entry<Long, InfoUnit> unit = units.get().byPosition().floorEntry(next.get());
      if (unit == null || origins.size() == MAX_REFERENCES) {
        throw sections.at(".debug_info", 0).malformed("a function's references lead nowhere");
      }
      DebugEntry entry = unit.getValue().entryAt(next.get());
      origins.add(new Located(unit.getValue(), entry));
      next =
          entry
              .get(Attribute.ABSTRACT_ORIGIN)
              .or(() -> entry.get(Attribute.SPECIFICATION))
              .flatMap(unit.getValue()::reference);
    }
    return origins;
  }

  /** g++ gives no mangled name to a function that has no linkage, such as a lambda. */
  private String qualifiedName(List<Located> function) {
    Deque<String> names = new ArrayDeque<>();
    List<Located> origins = function;
    for (int level = 0; level < MAX_QUALIFIERS; level++) {
      Located declaration = origins.get(origins.size() - 1);
      Optional<String> name = first(origins, each -> each.string(Attribute.NAME));
      if (name.isPresent() || declaration.entry().tag() != DebugEntry.NAMESPACE) {
        boolean called = "operator()".equals(names.peek());
        names.push(name.orElse(called ? "{lambda}" : "{unnamed}"));
      }
      Optional<List<Located>> parent = parent(origins);
      if (parent.isEmpty()) {
        break;
      }
      origins = parent.get();
    }
    return String.join("::", names);
  }

  private static Optional<SourceLine> line(List<Located> origins, Attribute file, Attribute line) {
    long number = first(origins, each -> each.entry().get(line)).map(Form.Value::number).orElse(0L);
    return number <= 0 || number > Integer.MAX_VALUE
        ? Optional.empty()
        : first(origins, each -> each.entry().get(file).map(n -> each.unit().file(n.number())))
            .map(path -> new SourceLine(path, (int) number));
  }

  private static <T> Optional<T> first(List<Located> origins, Function<Located, Optional<T>> get) {
    return origins.stream().flatMap(each -> get.apply(each).stream()).findFirst();
  }
}
