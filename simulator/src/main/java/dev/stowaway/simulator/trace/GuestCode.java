package dev.stowaway.simulator.trace;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.line.InlinedCalls;
import dev.stowaway.abi.line.LineTable;
import dev.stowaway.abi.line.SourceLine;
import dev.stowaway.emulator.disassembly.Disassembler;
import dev.stowaway.emulator.disassembly.DisassemblyLine;
import dev.stowaway.traces.names.SourceNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** The guest's code as its files have it: instructions, and the lines that they come from. */
final class GuestCode implements AutoCloseable {
  private static final int MAX_FUNCTION_SIZE = 1 << 20;

  /**
   * A function that an address lies in, perhaps as an inlined copy.
   *
   * @param id tells two copies apart
   * @param line that of the address, or of the call of the next level inwards
   */
  record Level(
      long id, String function, Optional<SourceLine> line, Optional<SourceLine> definition) {
    String identifier() {
      return SourceNames.identifier(function);
    }

    boolean isDestructor() {
      return SourceNames.isDestructor(function);
    }
  }

  private record DebugTables(LineTable lines, InlinedCalls calls) {}

  private final Supplier<CodeMap> code;
  private final Disassembler disassembler;
  private final Map<MappedElf, DebugTables> tables = new HashMap<>();
  private final Map<Symbol, NavigableMap<Long, DisassemblyLine>> functions = new HashMap<>();

  GuestCode(Isa isa, Supplier<CodeMap> code) {
    this.code = code;
    disassembler = Disassembler.of(isa);
  }

  /** A damaged table costs its note, and must not end a run that has no need of it. */
  static <T> Optional<T> ifWellFormed(Supplier<Optional<T>> lookUp) {
    try {
      return lookUp.get();
    } catch (StowawayException damaged) {
      return Optional.empty();
    }
  }

  CodeMap map() {
    return code.get();
  }

  /** Other code may be loaded where an object was. */
  void forget() {
    functions.clear();
  }

  Optional<Symbol> symbolAt(long address) {
    return ifWellFormed(() -> map().symbolAt(address));
  }

  /** The innermost first. The last is the function that holds the code, by its symbol. */
  List<Level> levelsAt(long address) {
    Optional<SourceLine> line = lookUp(address, (debug, at) -> debug.lines().lineAt(at));
    List<InlinedCalls.Scope> scopes =
        lookUp(address, (debug, at) -> Optional.of(debug.calls().scopesAt(at))).orElse(List.of());
    List<Level> levels = new ArrayList<>();
    for (int i = scopes.size() - 1; i > 0; i--) {
      InlinedCalls.Scope scope = scopes.get(i);
      levels.add(new Level(scope.id(), scope.function(), line, scope.definition()));
      line = scope.call();
    }
    String symbol = symbolAt(address).map(Symbol::name).orElse("");
    levels.add(
        new Level(0, symbol, line, scopes.stream().findFirst().flatMap(each -> each.definition())));
    return levels;
  }

  private <T> Optional<T> lookUp(long address, BiFunction<DebugTables, Long, Optional<T>> how) {
    return MappedElf.at(map(), address)
        .flatMap(elf -> ifWellFormed(() -> how.apply(tablesOf(elf), address - elf.bias())));
  }

  private DebugTables tablesOf(MappedElf elf) {
    return tables.computeIfAbsent(
        elf, each -> new DebugTables(LineTable.of(each.image()), InlinedCalls.of(each.image())));
  }

  /** Instructions vary in length, so decoding starts at the start of the function. */
  NavigableMap<Long, DisassemblyLine> functionAround(long address) {
    return ifWellFormed(
            () ->
                MappedElf.at(map(), address)
                    .flatMap(
                        elf ->
                            elf.functionAt(address)
                                .filter(function -> function.size() <= MAX_FUNCTION_SIZE)
                                .map(f -> functions.computeIfAbsent(f, each -> decode(elf, each)))))
        .orElse(Collections.emptyNavigableMap());
  }

  Optional<DisassemblyLine> instructionAt(long address) {
    return Optional.ofNullable(functionAround(address).floorEntry(address))
        .map(Map.Entry::getValue);
  }

  /** The bytes come from the file, since the machine may have patched those in memory. */
  private NavigableMap<Long, DisassemblyLine> decode(MappedElf elf, Symbol function) {
    byte[] bytes =
        elf.image().memory().readBytes(function.address() - elf.bias(), (int) function.size());
    NavigableMap<Long, DisassemblyLine> lines = new TreeMap<>();
    disassembler.disassemble(bytes, function.pointer()).forEach(i -> lines.put(i.address(), i));
    return lines;
  }

  /** The function that an instruction calls or jumps to; otherwise empty. */
  String callee(DisassemblyLine instruction) {
    if (instruction.target().isEmpty()) {
      return "";
    }
    long target = instruction.target().getAsLong();
    return symbolAt(target).filter(s -> s.address() == target).map(Symbol::name).orElse("");
  }

  @Override
  public void close() {
    disassembler.close();
  }
}
