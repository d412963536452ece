package dev.stowaway.traces.page;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.Header;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.names.Names;
import dev.stowaway.traces.state.TraceState;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The code addresses that a page's steps and frames are at, with their names demangled. */
final class Places {
  /** Names that C++ reserves for the implementation, plain or mangled (Itanium C++ ABI, 5.1). */
  private static final Pattern RESERVED =
      Pattern.compile("_[^Z].*|_ZZ?N?[KVRO]*(S[tabsiod]|\\d+__).*");

  private static final String LESSON = "lesson:";
  private static final String LESSON_SUPPORT = "support/";

  /**
   * One address.
   *
   * @param library whether frames here are folded
   * @param file empty without line information
   */
  record Place(
      long address,
      Label function,
      long functionStart,
      String object,
      boolean library,
      String file,
      int line,
      List<Instruction> disassembly,
      Note.@Nullable Row row,
      @Nullable CallSite callSite) {}

  record Instruction(long address, int size, String text, Label callee) {}

  record CallSite(long start, long end, long landingPad, List<Action> actions) {}

  record Action(long selector, List<Label> types) {}

  private final TraceState state;
  private final boolean lesson;
  private final IdentityHashMap<Note.Code, Integer> indexes = new IdentityHashMap<>();
  private final List<Note.Code> used = new ArrayList<>();

  Places(TraceState state, Header header) {
    this.state = state;
    this.lesson = header.program().startsWith(LESSON);
  }

  /** The index of the place at an address, if the trace describes it. */
  int at(long address) {
    return state
        .code(address)
        .map(code -> indexes.computeIfAbsent(code, this::add))
        .orElse(Pool.NONE);
  }

  private int add(Note.Code code) {
    used.add(code);
    return used.size() - 1;
  }

  List<Place> all() {
    Set<String> withLines =
        used.stream()
            .filter(code -> code.source() != null)
            .map(Note.Code::object)
            .collect(Collectors.toSet());
    String program = state.text().keySet().stream().findFirst().orElse("");
    return used.stream().map(code -> place(code, isLibrary(code, program, withLines))).toList();
  }

  /** The quoted lines of each file, put together. */
  Map<String, Map<Integer, String>> sources() {
    Map<String, Map<Integer, String>> files = new TreeMap<>();
    for (Note.Code code : used) {
      Note.Source source = code.source();
      for (int i = 0; source != null && i < source.text().size(); i++) {
        files
            .computeIfAbsent(Text.safe(source.file()), file -> new TreeMap<>())
            .put(source.firstLine() + i, source.text().get(i));
      }
    }
    return files;
  }

  /** A static program holds its libraries, but seldom their line tables. */
  private boolean isLibrary(Note.Code code, String program, Set<String> objectsWithLines) {
    Note.Source source = code.source();
    if (RESERVED.matcher(code.function()).matches()) {
      return true;
    } else if (source != null) {
      return lesson && source.file().contains(LESSON_SUPPORT);
    }
    return !code.object().equals(program) || objectsWithLines.contains(code.object());
  }

  private static Place place(Note.Code code, boolean library) {
    Note.Source source = code.source();
    Note.CallSite site = code.callSite();
    return new Place(
        code.address(),
        Label.of(code.function().isEmpty() ? hex(code.address()) : Names.function(code.function())),
        code.functionStart(),
        Text.safe(code.object()),
        library,
        source == null ? "" : Text.safe(source.file()),
        source == null ? 0 : source.line(),
        code.disassembly().stream()
            .map(
                i ->
                    new Instruction(
                        i.address(), i.size(), i.text(), Label.of(Names.function(i.callee()))))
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
                        a.selector(), a.types().stream().map(Names::type).map(Label::of).toList()))
            .toList());
  }
}
