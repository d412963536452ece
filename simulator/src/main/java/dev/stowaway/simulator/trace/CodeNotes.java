package dev.stowaway.simulator.trace;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.RowText;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.line.LineTable;
import dev.stowaway.abi.lsda.Action;
import dev.stowaway.abi.lsda.CallSite;
import dev.stowaway.abi.lsda.Lsda;
import dev.stowaway.abi.rtti.TypeInfoReader;
import dev.stowaway.emulator.disassembly.Disassembler;
import dev.stowaway.emulator.disassembly.DisassemblyLine;
import dev.stowaway.traces.format.Note;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Describes each code address once: its symbol, source, instructions and table entries. */
final class CodeNotes implements AutoCloseable {
  private static final int INSTRUCTIONS_AROUND = 6;

  private static final int MAX_FUNCTION_SIZE = 1 << 20;

  private final Guest guest;
  private final SourceFiles sources;
  private final Disassembler disassembler;
  private final Map<Long, String> objectOfNoted = new HashMap<>();
  private final Map<MappedElf, LineTable> lineTables = new HashMap<>();
  private final Map<Symbol, List<DisassemblyLine>> functions = new HashMap<>();

  CodeNotes(Guest guest, SourceFiles sources) {
    this.guest = guest;
    this.sources = sources;
    this.disassembler = Disassembler.of(guest.isa());
  }

  /** Whether an address has yet to be described. */
  boolean isNew(long address) {
    return address != 0 && !objectOfNoted.containsKey(address);
  }

  /** Other code may be loaded where an object was. */
  void forget(String object) {
    objectOfNoted.values().removeIf(object::equals);
    functions.clear();
  }

  Note.Code describe(CodeMap code, long address) {
    Optional<LoadedObject> object = code.objectAt(address);
    Optional<MappedElf> file = MappedElf.at(code, address);
    Optional<Symbol> symbol = ifWellFormed(() -> code.symbolAt(address));
    Optional<FrameDescription> frame = ifWellFormed(() -> code.describe(address));
    String objectName = object.map(LoadedObject::name).orElse("");
    objectOfNoted.put(address, objectName);
    return new Note.Code(
        address,
        symbol.map(Symbol::name).orElse(""),
        symbol.map(Symbol::address).orElse(0L),
        objectName,
        ifWellFormed(() -> file.flatMap(elf -> source(elf, address))).orElse(null),
        ifWellFormed(() -> file.map(elf -> disassembly(code, elf, address))).orElse(List.of()),
        frame.map(each -> row(each.row())).orElse(null),
        ifWellFormed(() -> frame.flatMap(each -> callSite(each, address))).orElse(null));
  }

  @Override
  public void close() {
    disassembler.close();
  }

  /** A damaged table costs its note, and must not end a run that has no need of it. */
  private static <T> Optional<T> ifWellFormed(Supplier<Optional<T>> lookUp) {
    try {
      return lookUp.get();
    } catch (StowawayException damaged) {
      return Optional.empty();
    }
  }

  private Optional<Note.Source> source(MappedElf elf, long address) {
    return lineTables
        .computeIfAbsent(elf, each -> LineTable.of(each.image()))
        .lineAt(address - elf.bias())
        .map(sources::around);
  }

  /** Instructions vary in length, so decoding starts at the start of the function. */
  private List<Note.Instruction> disassembly(CodeMap code, MappedElf elf, long address) {
    List<DisassemblyLine> all =
        elf.functionAt(address)
            .filter(function -> function.size() <= MAX_FUNCTION_SIZE)
            .map(function -> decode(elf, function))
            .orElse(List.of());
    int at =
        (int) all.stream().takeWhile(each -> each.address() + each.length() <= address).count();
    return all
        .subList(
            Math.max(0, at - INSTRUCTIONS_AROUND),
            Math.min(all.size(), at + 1 + INSTRUCTIONS_AROUND))
        .stream()
        .map(
            each ->
                new Note.Instruction(
                    each.address(), each.length(), each.text(), callee(code, each)))
        .toList();
  }

  /** The bytes come from the file, since the machine may have patched those in memory. */
  private List<DisassemblyLine> decode(MappedElf elf, Symbol function) {
    return functions.computeIfAbsent(
        function,
        range ->
            disassembler.disassemble(
                elf.image().memory().readBytes(range.address() - elf.bias(), (int) range.size()),
                range.pointer()));
  }

  private static String callee(CodeMap code, DisassemblyLine instruction) {
    if (instruction.target().isEmpty()) {
      return "";
    }
    long target = instruction.target().getAsLong();
    return code.symbolAt(target).filter(s -> s.address() == target).map(Symbol::name).orElse("");
  }

  private Note.Row row(UnwindRow row) {
    Map<String, String> rules = new LinkedHashMap<>();
    new TreeMap<>(row.rules())
        .forEach(
            (register, rule) ->
                rules.put(guest.isa().registers().name(register), RowText.of(guest.isa(), rule)));
    return new Note.Row(
        row.range().start(),
        row.range().end(),
        RowText.of(guest.isa(), row.cfa()),
        rules,
        row.signedWith() != SigningKey.NONE);
  }

  private Optional<Note.CallSite> callSite(FrameDescription frame, long address) {
    return callSiteIn(guest, frame, address)
        .map(
            site ->
                new Note.CallSite(
                    site.range().start(),
                    site.range().end(),
                    site.landingPad(),
                    site.actions().stream().map(this::action).toList()));
  }

  static Optional<CallSite> callSiteIn(Guest guest, FrameDescription frame, long address) {
    return frame
        .lsda()
        .flatMap(table -> Lsda.read(guest.memory(), guest.isa(), frame).callSite(address));
  }

  private Note.Action action(Action action) {
    if (action instanceof Action.Catch handler) {
      return new Note.Action(handler.selector(), names(List.of(handler.typeInfo())));
    }
    return action instanceof Action.Specification allowed
        ? new Note.Action(allowed.selector(), names(allowed.typeInfos()))
        : new Note.Action(0, List.of());
  }

  private List<String> names(List<Long> typeInfos) {
    TypeInfoReader reader = new TypeInfoReader(guest.memory(), guest.isa());
    return typeInfos.stream().filter(address -> address != 0).map(reader::name).toList();
  }
}
