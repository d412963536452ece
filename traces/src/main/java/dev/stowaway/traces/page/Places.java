package dev.stowaway.traces.page;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.names.Label;
import dev.stowaway.traces.names.SourceNames;
import dev.stowaway.traces.state.Level;
import dev.stowaway.traces.state.TraceState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The code addresses that a page's steps and frames are at, with their names demangled. */
final class Places {
  /**
   * One address.
   *
   * @param library whether frames here are folded
   * @param cold whether it is in the part of the function that the optimiser has split off
   * @param levels the function that holds the code, and then the calls that are inlined there
   * @param mustNotThrow whether the landing pad, if there is one, ends in {@code std::terminate}
   */
  record Place(
      long address,
      Label function,
      long functionStart,
      String object,
      boolean library,
      boolean cold,
      List<Line> levels,
      boolean mustNotThrow,
      List<Instruction> disassembly,
      Note.@Nullable Row row,
      @Nullable CallSite callSite) {}

  /**
   * A function and its line.
   *
   * @param file empty without line information
   * @param own whether it is a line of the user's program
   */
  record Line(Label function, String file, int line, boolean own) {}

  record Instruction(long address, int size, String text, Label callee) {}

  record CallSite(long start, long end, long landingPad, List<Action> actions) {}

  record Action(long selector, List<Label> types) {}

  private record Used(Note.Code code, List<Level> levels) {}

  private final TraceState state;
  private final IdentityHashMap<Note.Code, Integer> indexes = new IdentityHashMap<>();
  private final List<Used> used = new ArrayList<>();

  Places(TraceState state) {
    this.state = state;
  }

  /** The index of the place at an address, if the trace describes it. */
  int at(long address) {
    return state
        .code(address)
        .map(code -> indexes.computeIfAbsent(code, this::add))
        .orElse(Pool.NONE);
  }

  private int add(Note.Code code) {
    used.add(new Used(code, state.levels(code.address())));
    return used.size() - 1;
  }

  List<Place> all() {
    Set<String> withLines =
        used.stream()
            .map(Used::code)
            .filter(code -> code.source() != null)
            .map(Note.Code::object)
            .collect(Collectors.toSet());
    String program = state.text().keySet().stream().findFirst().orElse("");
    // Some instructions of a function come from no line.
    Set<String> own =
        used.stream()
            .filter(each -> each.levels().get(each.levels().size() - 1).isOwn())
            .map(each -> each.code().function())
            .filter(function -> !function.isEmpty())
            .collect(Collectors.toSet());
    return used.stream()
        .map(
            each ->
                place(
                    each,
                    !own.contains(each.code().function()) && isLibrary(each, program, withLines)))
        .toList();
  }

  /** The quoted lines of each file, put together. */
  Map<String, Map<Integer, String>> sources() {
    Map<String, Map<Integer, String>> files = new TreeMap<>();
    for (Level level : used.stream().flatMap(each -> each.levels().stream()).toList()) {
      Note.Source source = level.source();
      for (int i = 0; source != null && i < source.text().size(); i++) {
        files
            .computeIfAbsent(Text.safe(source.file()), file -> new TreeMap<>())
            .put(source.firstLine() + i, source.text().get(i));
      }
    }
    return files;
  }

  /** A static program holds its libraries, but seldom their line tables. */
  private static boolean isLibrary(Used used, String program, Set<String> objectsWithLines) {
    List<Level> levels = used.levels();
    String object = used.code().object();
    return levels.stream().noneMatch(Level::isOwn)
        && (levels.get(levels.size() - 1).library()
            || !object.equals(program)
            || (objectsWithLines.contains(object) && levels.size() == 1));
  }

  private static Label label(String function, long address) {
    return Label.of(function.isEmpty() ? hex(address) : SourceNames.function(function));
  }

  private static Line line(Level level, long address) {
    Note.Source source = level.source();
    return new Line(
        label(level.function(), address),
        source == null ? "" : Text.safe(source.file()),
        source == null ? 0 : source.line(),
        level.isOwn());
  }

  private static Place place(Used used, boolean library) {
    Note.Code code = used.code();
    Note.CallSite site = code.callSite();
    List<Line> levels = new ArrayList<>();
    used.levels().forEach(level -> levels.add(line(level, code.address())));
    Collections.reverse(levels);
    return new Place(
        code.address(),
        label(code.function(), code.address()),
        code.functionStart(),
        Text.safe(code.object()),
        library,
        code.function().contains(".cold"),
        levels,
        code.noexcept() != null,
        code.disassembly().stream()
            .map(
                i ->
                    new Instruction(
                        i.address(),
                        i.size(),
                        i.text(),
                        Label.of(SourceNames.function(i.callee()))))
            .toList(),
        code.row(),
        site == null ? null : callSite(site));
  }

  private static CallSite callSite(Note.CallSite site) {
    return new CallSite(
        site.start(),
        site.end(),
        site.landingPad(),
        site.actions().stream()
            .map(
                a ->
                    new Action(
                        a.selector(),
                        a.types().stream().map(SourceNames::type).map(Label::of).toList()))
            .toList());
  }
}
