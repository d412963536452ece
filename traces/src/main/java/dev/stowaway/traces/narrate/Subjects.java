package dev.stowaway.traces.narrate;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.EventFields;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.names.SourceNames;
import dev.stowaway.traces.state.Level;
import dev.stowaway.traces.state.Termination;
import dev.stowaway.traces.state.TraceState;
import dev.stowaway.traces.state.TracedExceptions;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Names the functions, lines, types and exceptions that sentences are about. All is safe to print.
 *
 * @param shorten is applied to each demangled name
 */
record Subjects(TraceState state, UnaryOperator<String> shorten) {
  /** Limits the text of a note, which is printed again for each event at its address. */
  private static final int MAX_REPEATED = 400;

  String named(String symbol) {
    return symbol.isEmpty()
        ? "a function with no name"
        : shorten.apply(SourceNames.function(symbol));
  }

  String type(String mangled) {
    return shorten.apply(SourceNames.type(mangled));
  }

  /** As in {@code exception #2 (std::bad_alloc)}. */
  String exception(TracedExceptions.Thrown thrown) {
    return "exception #%s (%s)".formatted(thrown.number(), shorten.apply(thrown.typeName()));
  }

  /** The exception at an address, even one whose throw the trace does not show. */
  String exception(long address) {
    return state
        .exceptions()
        .at(address)
        .map(this::exception)
        .orElse("exception at " + hex(address));
  }

  /** The function whose frame runs the code at an address, or else the address. */
  String function(long pc) {
    return state
        .code(pc)
        .filter(code -> !code.function().isEmpty())
        .map(code -> named(code.function()))
        .orElseGet(
            () -> (state.recordIn(pc).isPresent() ? "the record " : "the code at ") + hex(pc));
  }

  /** The user's function at an address, though it may have been inlined or have no line there. */
  String author(long pc) {
    return state
        .ownLevel(pc)
        .or(() -> state.levels(pc).stream().filter(level -> !level.library()).findFirst())
        .filter(level -> !level.function().isEmpty())
        .map(level -> named(level.function()))
        .orElseGet(() -> function(pc));
  }

  /** A frame's function, and the user's function in it if that is another. */
  String frame(long pc) {
    String author = author(pc);
    return function(pc) + (author.equals(function(pc)) ? "" : ", with " + author + " inlined,");
  }

  /**
   * Who acts at an address. A library function is given with the user's function that called it.
   */
  String actor(long pc) {
    List<Level> levels = state.levels(pc);
    Optional<Level> caller = caller(pc);
    if (caller.isEmpty() || (!levels.isEmpty() && levels.get(0).isOwn())) {
      return author(pc);
    }
    return "%s, called from %s,"
        .formatted(callee(pc, caller.get()), named(caller.get().function()));
  }

  /** What the library's terminate handler does is not done for the line that led to it. */
  private Optional<Level> caller(long pc) {
    return state.propagations().isInTerminateHandler() ? state.ownLevel(pc) : state.ownCaller(pc);
  }

  /** The function that the user's line calls, rather than the helpers of that function. */
  private String callee(long pc, Level caller) {
    List<Note.Frame> frames = state.runningFrames();
    Stream<Level> outwards =
        Stream.concat(
            state.levels(pc).stream(),
            IntStream.range(0, frames.size())
                .mapToLong(index -> frames.get(frames.size() - 1 - index).pc())
                .dropWhile(each -> each != pc)
                .skip(1)
                .boxed()
                .flatMap(each -> state.levels(each).stream()));
    return outwards
        .takeWhile(level -> !level.equals(caller))
        .filter(level -> !level.function().isEmpty())
        .reduce((inner, outer) -> outer)
        .map(level -> named(level.function()))
        .orElseGet(() -> function(pc));
  }

  /** The line of the user's program at an address, or else that of a library. */
  Optional<Note.Source> source(long pc) {
    return state.ownLevel(pc).or(() -> state.levels(pc).stream().findFirst()).map(Level::source);
  }

  /** The line for an event. What a library does at the user's request is at the line that asks. */
  Optional<Note.Source> source(Event event) {
    long pc =
        event instanceof UnwindEvent.Terminate
            ? state.propagations().lastTermination().map(Termination::pc).orElse(0L)
            : EventFields.pc(event);
    boolean requested =
        event instanceof UnwindEvent.Throw
            || event instanceof UnwindEvent.Rethrow
            || event instanceof UnwindEvent.Terminate
            || event instanceof MachineEvent.FiberSwitch;
    return (requested ? caller(pc).map(Level::source) : Optional.<Note.Source>empty())
        .or(() -> source(pc));
  }

  /** As in {@code stash.cpp:12}; empty if unknown. */
  static String place(Optional<Note.Source> source) {
    return source.map(at -> place(at.file(), at.line())).orElse("");
  }

  static String place(Note.Clause clause) {
    return place(clause.file(), clause.line());
  }

  private static String place(String path, int line) {
    String end = path.substring(Math.max(0, path.length() - MAX_REPEATED));
    return Text.safe(end.substring(end.lastIndexOf('/') + 1)) + ":" + line;
  }

  /** The line itself, without its indentation. */
  static Optional<String> text(Note.Source at) {
    return at.text().stream()
        .skip(Math.max(0L, (long) at.line() - at.firstLine()))
        .findFirst()
        .map(line -> Text.safe(line.strip(), MAX_REPEATED));
  }

  /** The function whose object a destructor destroys, and the line at which it does. */
  Optional<Level> owner(Note.Destructor destructor) {
    List<Level> levels = state.levels(destructor.pc());
    int inside = levels.stream().map(Level::function).toList().lastIndexOf(destructor.function());
    return levels.stream().skip(inside + 1L).findFirst();
  }
}
