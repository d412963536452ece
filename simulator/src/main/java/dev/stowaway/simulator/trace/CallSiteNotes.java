package dev.stowaway.simulator.trace;

import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.line.SourceLine;
import dev.stowaway.abi.lsda.Action;
import dev.stowaway.abi.lsda.CallSite;
import dev.stowaway.abi.lsda.Lsda;
import dev.stowaway.abi.rtti.TypeInfoReader;
import dev.stowaway.emulator.disassembly.DisassemblyLine;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.names.SourceNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Describes the exception table's entry for one address, and sets it beside the source. */
final class CallSiteNotes {
  private final Guest guest;
  private final GuestCode code;
  private final SourceFiles sources;
  private final long address;
  private final List<GuestCode.Level> levels;
  private final Optional<DisassemblyLine> call;
  private final boolean hasTable;
  private final Optional<CallSite> site;

  private record Clause(GuestCode.Level level, SourceText.Clause text) {}

  /** One of {@link SourceText}'s questions. */
  private interface Question {
    Stream<SourceText.Clause> ask(SourceText file, int line, String callee);
  }

  CallSiteNotes(
      Guest guest,
      GuestCode code,
      SourceFiles sources,
      Optional<FrameDescription> frame,
      long address) {
    this.guest = guest;
    this.code = code;
    this.sources = sources;
    this.address = address;
    levels = code.levelsAt(address);
    call = code.instructionAt(address).filter(LandingPad::isCall);
    hasTable = frame.flatMap(FrameDescription::lsda).isPresent();
    site = frame.flatMap(each -> callSiteIn(guest, each, address));
  }

  static Optional<CallSite> callSiteIn(Guest guest, FrameDescription frame, long address) {
    return frame
        .lsda()
        .flatMap(table -> Lsda.read(guest.memory(), guest.isa(), frame).callSite(address));
  }

  Optional<Note.CallSite> callSite() {
    return site.map(
        entry -> {
          List<Clause> unused =
              new ArrayList<>(clauses((file, line, name) -> file.clausesNear(line, name).stream()));
          return new Note.CallSite(
              entry.range().start(),
              entry.range().end(),
              entry.landingPad(),
              entry.actions().stream().map(action -> action(action, unused)).toList());
        });
  }

  /** See {@link Note.Code#noexcept}. */
  Optional<String> noexcept() {
    boolean stops = site.map(this::terminates).orElse(hasTable);
    if (call.isEmpty() || !stops) {
      return Optional.empty();
    }
    // Of a library's functions, whose source is not at hand, only the destructors are known.
    Optional<GuestCode.Level> found =
        levels.stream().filter(level -> isNoexcept(level).orElse(level.isDestructor())).findFirst();
    // Without debug information, the function to blame may have been inlined unseen.
    GuestCode.Level first = levels.get(0);
    boolean alone =
        levels.size() == 1 && first.definition().isPresent() && isNoexcept(first).isEmpty();
    return Optional.of(alone ? first.function() : found.map(GuestCode.Level::function).orElse(""));
  }

  /** See {@link Note.Code#removedHandler}. */
  Optional<Note.Clause> removedHandler() {
    if (call.isEmpty() || site.stream().anyMatch(entry -> catches(entry).findAny().isPresent())) {
      return Optional.empty();
    }
    return clauses((file, line, name) -> file.clauseAround(line, name).stream()).stream()
        .findFirst()
        .map(this::note);
  }

  private boolean terminates(CallSite entry) {
    return entry.landingPad() != 0
        && new LandingPad(code, address, guest.isa().instructionAddress(entry.landingPad()))
            .terminates(catches(entry).anyMatch(handler -> handler.typeInfo() == 0));
  }

  private static Stream<Action.Catch> catches(CallSite entry) {
    return entry.actions().stream()
        .filter(Action.Catch.class::isInstance)
        .map(Action.Catch.class::cast);
  }

  private Optional<Boolean> isNoexcept(GuestCode.Level level) {
    return level
        .definition()
        .flatMap(at -> sources.text(at.file()).isNoexcept(at.line(), level.identifier()));
  }

  private List<Clause> clauses(Question question) {
    List<Clause> clauses = new ArrayList<>();
    String symbol = call.map(code::callee).orElse("");
    String callee = symbol.matches("__cxa_(re)?throw") ? "throw" : SourceNames.identifier(symbol);
    for (GuestCode.Level level : levels) {
      if (level.line().isPresent()) {
        SourceLine at = level.line().get();
        question
            .ask(sources.text(at.file()), at.line(), callee)
            .filter(clause -> !isOuter(level, clause))
            .forEach(clause -> clauses.add(new Clause(level, clause)));
      }
      callee = level.identifier();
    }
    return clauses;
  }

  /** Whether a clause's {@code try} begins before a function does, as one around a local class. */
  private static boolean isOuter(GuestCode.Level level, SourceText.Clause clause) {
    return level.definition().filter(start -> clause.tryLine() < start.line()).isPresent();
  }

  private Note.Action action(Action action, List<Clause> unused) {
    if (action instanceof Action.Catch handler) {
      List<String> types = names(List.of(handler.typeInfo()));
      Optional<Clause> clause = unused.stream().filter(each -> names(each, types)).findFirst();
      clause.ifPresent(unused::remove);
      return new Note.Action(handler.selector(), types, clause.map(this::note).orElse(null));
    }
    return action instanceof Action.Specification allowed
        ? new Note.Action(allowed.selector(), names(allowed.typeInfos()), null)
        : new Note.Action(0, List.of(), null);
  }

  /** Whether a clause spells a handler's type. One that uses an alias is not recognised. */
  private static boolean names(Clause clause, List<String> types) {
    String declaration = clause.text().declaration();
    return types.isEmpty()
        ? declaration.equals("...")
        : List.of(declaration.split("\\W+", -1)).contains(SourceNames.typeIdentifier(types.get(0)));
  }

  private Note.Clause note(Clause clause) {
    String file = clause.level().line().orElseThrow().file();
    return new Note.Clause(clause.level().function(), file, clause.text().line());
  }

  private List<String> names(List<Long> typeInfos) {
    TypeInfoReader reader = new TypeInfoReader(guest.memory(), guest.isa());
    return typeInfos.stream().filter(typeInfo -> typeInfo != 0).map(reader::name).toList();
  }
}
