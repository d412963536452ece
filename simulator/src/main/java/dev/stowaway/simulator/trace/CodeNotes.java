package dev.stowaway.simulator.trace;

import static dev.stowaway.simulator.trace.GuestCode.ifWellFormed;

import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.RowText;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.emulator.disassembly.DisassemblyLine;
import dev.stowaway.traces.format.Note;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes each code address once: its symbol, source, instructions and table entries. */
final class CodeNotes {
  private static final int INSTRUCTIONS_AROUND = 6;

  /** The innermost and the outermost of more inlined calls than this are noted. */
  private static final int MAX_INLINED = 64;

  private final Guest guest;
  private final GuestCode code;
  private final SourceFiles sources;
  private final Map<Long, String> objectOfNoted = new HashMap<>();

  CodeNotes(Guest guest, GuestCode code, SourceFiles sources) {
    this.guest = guest;
    this.code = code;
    this.sources = sources;
  }

  /** Whether an address has yet to be described. */
  boolean isNew(long address) {
    return address != 0 && !objectOfNoted.containsKey(address);
  }

  /** Other code may be loaded where an object was. */
  void forget(String object) {
    objectOfNoted.values().removeIf(object::equals);
    code.forget();
  }

  Note.Code describe(long address) {
    Optional<Symbol> symbol = code.symbolAt(address);
    Optional<FrameDescription> frame = ifWellFormed(() -> code.map().describe(address));
    Optional<CallSiteNotes> site =
        ifWellFormed(() -> Optional.of(new CallSiteNotes(guest, code, sources, frame, address)));
    List<GuestCode.Level> levels = code.levelsAt(address);
    String objectName = code.map().objectAt(address).map(LoadedObject::name).orElse("");
    objectOfNoted.put(address, objectName);
    return new Note.Code(
        address,
        symbol.map(Symbol::name).orElse(""),
        symbol.map(Symbol::address).orElse(0L),
        objectName,
        source(levels.get(0)),
        disassembly(address),
        frame.map(each -> row(each.row())).orElse(null),
        ifWellFormed(() -> site.flatMap(CallSiteNotes::callSite)).orElse(null),
        levels.size() == 1 ? null : inlined(levels),
        site.flatMap(CallSiteNotes::noexcept).orElse(null),
        site.flatMap(CallSiteNotes::removedHandler).orElse(null));
  }

  private Note.@Nullable Source source(GuestCode.Level level) {
    return level.line().map(sources::around).orElse(null);
  }

  private List<Note.Inlined> inlined(List<GuestCode.Level> all) {
    List<GuestCode.Level> levels = new ArrayList<>(all);
    if (levels.size() > MAX_INLINED) {
      levels.subList(MAX_INLINED / 2, levels.size() - MAX_INLINED / 2).clear();
    }
    return IntStream.range(1, levels.size())
        .mapToObj(i -> new Note.Inlined(levels.get(i - 1).function(), source(levels.get(i))))
        .toList();
  }

  private List<Note.Instruction> disassembly(long address) {
    NavigableMap<Long, DisassemblyLine> all = code.functionAround(address);
    long at = Objects.requireNonNullElse(all.floorKey(address), address);
    return Stream.concat(
            all.headMap(at, false).descendingMap().values().stream().limit(INSTRUCTIONS_AROUND),
            all.tailMap(at).values().stream().limit(1 + INSTRUCTIONS_AROUND))
        .sorted(Comparator.comparingLong(DisassemblyLine::address))
        .map(i -> new Note.Instruction(i.address(), i.length(), i.text(), code.callee(i)))
        .toList();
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
}
