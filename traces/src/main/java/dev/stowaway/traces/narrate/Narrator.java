package dev.stowaway.traces.narrate;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.event.BreakerEvent;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.EventFields;
import dev.stowaway.traces.format.Kinds;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.names.Label;
import dev.stowaway.traces.names.SignalNames;
import dev.stowaway.traces.names.SourceNames;
import dev.stowaway.traces.state.TraceState;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Says in a few sentences what an event did and why. The sentences are plain text, safe to print.
 * Apply an event to the state before asking about it.
 */
public final class Narrator {
  /** How a mangled class name starts (Itanium C++ ABI, 5.1.2). */
  private static final Pattern CLASS_TYPE = Pattern.compile("[\\dNSZ]");

  private static final Set<String> FAULTS =
      Set.of("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP");

  private final TraceState state;
  final Subjects subjects;
  final SearchSentences search;
  private final RecordSentences records;

  public Narrator(TraceState state) {
    this(state, Label::forTerminal);
  }

  /** A narrator that passes each demangled name through a function. */
  public Narrator(TraceState state, UnaryOperator<String> shorten) {
    this.state = state;
    subjects = new Subjects(state, shorten);
    search = new SearchSentences(subjects);
    records = new RecordSentences(state, subjects);
  }

  public String tell(Event event) {
    if (event instanceof BreakerEvent breaker) {
      return BreakerSentences.tell(breaker, function(EventFields.pc(event)));
    } else if (event instanceof MachineEvent.FiberSwitch change) {
      String in =
          state
              .ownCaller(change.pc())
              .map(level -> subjects.named(level.function()))
              .orElseGet(() -> author(change.pc()));
      return MachineSentences.switched(change, state.tracks(), in);
    } else if (event instanceof MachineEvent machine) {
      return MachineSentences.tell(machine, function(EventFields.pc(event)));
    }
    return tellUnwind((UnwindEvent) event);
  }

  /** How a run ended. */
  public static String tell(Outcome outcome) {
    return tell(outcome, Label::forTerminal);
  }

  public static String tell(Outcome outcome, UnaryOperator<String> shorten) {
    if (outcome instanceof Outcome.Killed e) {
      String name = SignalNames.of(e.signal());
      String in =
          e.function().equals(hex(e.pc()))
              ? ", where there is no code"
              : " in " + shorten.apply(SourceNames.function(e.function()));
      String how =
          FAULTS.contains(name) ? "crashed" : name.equals("SIGABRT") ? "aborted" : "was killed";
      return "The program %s: signal %s (%s) at %s%s."
          .formatted(how, e.signal(), name, hex(e.pc()), in);
    } else if (outcome instanceof Outcome.Deadlocked e) {
      return e.threads().stream()
          .map(each -> "thread " + each.thread() + " waits for " + Text.safe(each.waitsFor()))
          .collect(Collectors.joining(", ", "The program is deadlocked: ", "."));
    } else if (outcome instanceof Outcome.LimitReached e) {
      return "A limit stopped the program: " + Text.safe(e.message());
    } else if (outcome instanceof Outcome.Unsupported e) {
      return "The simulator could not go on: " + Text.safe(e.message());
    }
    return "The program exited with status " + outcome.status() + ".";
  }

  /** Why the event that was applied last is the run's first {@code terminate}, if it is. */
  public Optional<String> terminationAt(Step step) {
    return state
        .propagations()
        .firstTermination()
        .filter(first -> first.step() == step.number())
        .map(first -> "std::terminate was called because " + search.because(first));
  }

  /** The demangled function whose frame runs the code at an address, or else the address. */
  public String function(long pc) {
    return subjects.function(pc);
  }

  /** The user's function at an address, though it may have been inlined into another. */
  public String author(long pc) {
    return subjects.author(pc);
  }

  /** The file's name and line at an address, as in {@code stash.cpp:12}; empty if unknown. */
  public String place(long pc) {
    return Subjects.place(subjects.source(pc));
  }

  /** The same for an event. A throw in a library is at the user's line that led to it. */
  public String place(Event event) {
    return Subjects.place(subjects.source(event));
  }

  /** The line of source of an event, without its indentation. */
  public Optional<String> sourceLine(Event event) {
    return subjects.source(event).flatMap(Subjects::text);
  }

  private String tellUnwind(UnwindEvent event) {
    String exception = subjects.exception(EventFields.exception(event));
    if (event instanceof UnwindEvent.Throw e) {
      return subjects.actor(e.pc()) + thrown(e, exception);
    } else if (event instanceof UnwindEvent.Rethrow e) {
      String how = e.fromPointer() ? " from an exception_ptr" + content(e) : "";
      return subjects.actor(e.pc()) + " rethrows " + exception + how + ". A new search begins.";
    } else if (event instanceof UnwindEvent.SearchFrame e) {
      return search.tell(e);
    } else if (event instanceof UnwindEvent.Stash e) {
      return records.stashed(e);
    } else if (event instanceof UnwindEvent.Landing e) {
      return "%s resumes at its landing pad %s%s."
          .formatted(subjects.frame(e.pc()), hex(e.landingPad()), purpose(e, exception));
    } else if (event instanceof UnwindEvent.SlotTest e) {
      return records.tested(e);
    } else if (event instanceof UnwindEvent.Restore e) {
      return records.restored(e);
    } else if (event instanceof UnwindEvent.BeginCatch e) {
      return caught(e, exception);
    } else if (event instanceof UnwindEvent.EndCatch e) {
      return e.exception() == 0
          ? "A handler ends, but the runtime finds no caught exception to end."
          : "The handler of " + exception + " ends.";
    } else if (event instanceof UnwindEvent.Query e) {
      return subjects.author(e.pc()) + asked(e);
    } else if (event instanceof UnwindEvent.Release) {
      return "No handler needs " + exception + " any more, so the runtime releases it.";
    } else if (event instanceof UnwindEvent.Abandon e) {
      return "Record %s of %s is abandoned: its handler or cleanup never ended."
          .formatted(hex(e.record()), exception);
    } else if (event instanceof UnwindEvent.Terminate) {
      return "The terminate handler runs"
          + state
              .propagations()
              .lastTermination()
              .map(t -> ", because " + search.because(t))
              .orElse(".");
    } else if (event instanceof UnwindEvent.WriteGlobals e) {
      return "The program writes to the block of __cxa_get_globals. It now has %s, and an uncaught count of %d."
          .formatted(
              e.exception() == 0 ? "no current exception" : "a current exception", e.uncaught());
    } else if (event instanceof UnwindEvent.CallPersonality e) {
      return "The next frame has rules of its own, so the runtime calls its personality routine %s."
          .formatted(e.searching() ? "to ask for a handler" : "to run its cleanup or handler");
    } else if (event instanceof UnwindEvent.BlockedWalk e) {
      return "The walk stops at %s, which has no unwind entry that holds there. A record beyond it stays hidden."
          .formatted(subjects.named(e.function()));
    }
    throw untold(event);
  }

  private String thrown(UnwindEvent.Throw event, String exception) {
    return switch (event.origin()) {
      case CXX -> " throws " + exception + content(event) + ". The search for a handler begins.";
      case FOREIGN -> " raises " + exception + ". Only catch (...) can take it.";
      case FORCED -> " forces " + exception + " up the stack. Cleanups run, with no search.";
    };
  }

  private String content(Event event) {
    return state
        .exceptions()
        .of(event)
        .map(
            thrown ->
                (thrown.content().isEmpty() ? "" : ": " + thrown.content())
                    + (thrown.wraps().isEmpty() ? "" : ". It wraps exception " + thrown.wraps()))
        .orElse("");
  }

  private String purpose(UnwindEvent.Landing event, String exception) {
    if (state.propagations().isBarrier(event)) {
      return ", which ends in std::terminate: " + exception + " may go no further";
    }
    return (event.selector() == 0 ? " to run its cleanups for " : " to handle ") + exception;
  }

  private String caught(UnwindEvent.BeginCatch event, String exception) {
    if (state.propagations().caughtToTerminate()) {
      return "%s makes %s the current one, for the terminate handler. No catch of the source is entered."
          .formatted(function(event.pc()), exception);
    }
    return "%s catches %s, which is now the current exception.%s"
        .formatted(subjects.author(event.pc()), exception, adjusted(event));
  }

  /** Only a class has bases. For a thrown pointer, the handler is given the pointer's value. */
  private String adjusted(UnwindEvent.BeginCatch event) {
    return state
        .exceptions()
        .of(event)
        .filter(thrown -> thrown.object() != 0 && CLASS_TYPE.matcher(thrown.type()).lookingAt())
        .map(thrown -> event.adjusted() - thrown.object())
        .filter(offset -> offset > 0)
        .map(offset -> " The handler is given a base, " + offset + " bytes into the object.")
        .orElse("");
  }

  private String asked(UnwindEvent.Query event) {
    String current =
        event.answer() == 0
            ? "none"
            : subjects.exception(event.answer()).replaceFirst("^exception ", "");
    return switch (event.question()) {
      case CURRENT_EXCEPTION -> " asks for the current exception: " + current + ".";
      case CURRENT_TYPE -> " asks for the type of the current exception: " + current + ".";
      case UNCAUGHT_COUNT -> " asks how many exceptions are uncaught: " + event.answer() + ".";
      case GLOBALS -> " asks for the exception globals. The current exception is " + current + ".";
    };
  }

  static IllegalArgumentException untold(Event event) {
    return new IllegalArgumentException("no sentence for " + Kinds.nameOf(event));
  }
}
