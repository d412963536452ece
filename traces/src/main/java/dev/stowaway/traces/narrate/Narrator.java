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
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.names.Names;
import dev.stowaway.traces.state.TraceState;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Says in one or two sentences what an event did and why. The sentences are plain text, safe to
 * print. Apply an event to the state before asking about it.
 */
public final class Narrator {
  /** How a mangled class name starts (Itanium C++ ABI, 5.1.2). */
  private static final Pattern CLASS_TYPE = Pattern.compile("[\\dNSZ]");

  /** Limits the text of a note, which is printed again for each event at its address. */
  private static final int MAX_REPEATED = 400;

  private final TraceState state;

  public Narrator(TraceState state) {
    this.state = state;
  }

  public String tell(Event event) {
    String function = function(EventFields.pc(event));
    if (event instanceof BreakerEvent breaker) {
      return BreakerSentences.tell(breaker, function);
    } else if (event instanceof MachineEvent machine) {
      return MachineSentences.tell(machine, function);
    }
    return tellUnwind((UnwindEvent) event, function);
  }

  /** How a run ended. */
  public static String tell(Outcome outcome) {
    if (outcome instanceof Outcome.Killed e) {
      String in = e.function().equals(hex(e.pc())) ? "" : " in " + Names.function(e.function());
      return "Signal %s killed the program at %s%s.".formatted(e.signal(), hex(e.pc()), in);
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

  /** The demangled function at an address, or else the address. */
  public String function(long pc) {
    return state
        .code(pc)
        .filter(code -> !code.function().isEmpty())
        .map(code -> Names.function(code.function()))
        .orElseGet(
            () -> (state.recordIn(pc).isPresent() ? "the record " : "the code at ") + hex(pc));
  }

  /** The file's name and line at an address, as in {@code stash.cpp:12}; empty if unknown. */
  public String place(long pc) {
    return state
        .code(pc)
        .map(Note.Code::source)
        .map(at -> fileName(at.file()) + ":" + at.line())
        .orElse("");
  }

  private static String fileName(String path) {
    String end = path.substring(Math.max(0, path.length() - MAX_REPEATED));
    return Text.safe(end.substring(end.lastIndexOf('/') + 1));
  }

  /** The line of source at an address, without its indentation. */
  public Optional<String> sourceLine(long pc) {
    return state
        .code(pc)
        .map(Note.Code::source)
        .flatMap(
            at ->
                at.text().stream()
                    .skip(Math.max(0L, (long) at.line() - at.firstLine()))
                    .findFirst())
        .map(line -> Text.safe(line.strip(), MAX_REPEATED));
  }

  private String tellUnwind(UnwindEvent event, String function) {
    String exception = "exception " + state.exceptions().label(EventFields.exception(event));
    if (event instanceof UnwindEvent.Throw e) {
      return function + thrown(e, exception);
    } else if (event instanceof UnwindEvent.Rethrow e) {
      String how = e.fromPointer() ? " from an exception_ptr" : "";
      return function + " rethrows " + exception + how + ". A new search begins.";
    } else if (event instanceof UnwindEvent.SearchFrame e) {
      return function + searched(e);
    } else if (event instanceof UnwindEvent.Stash e) {
      return stashed(e, function, exception);
    } else if (event instanceof UnwindEvent.Landing e) {
      String purpose = e.selector() == 0 ? "to run its cleanups for " : "to handle ";
      return "%s resumes at its landing pad %s %s%s."
          .formatted(function, hex(e.landingPad()), purpose, exception);
    } else if (event instanceof UnwindEvent.SlotTest e) {
      String holder = e.slot() == 0 ? "The return address of " : "The slot of ";
      String verb = e.slot() == 0 ? " is " : " holds ";
      return holder + owner(e.slot(), function) + verb + hex(e.value()) + tested(e);
    } else if (event instanceof UnwindEvent.Restore e) {
      return "Record " + hex(e.record()) + " is unlinked" + restored(e, function);
    } else if (event instanceof UnwindEvent.BeginCatch e) {
      return function
          + " catches "
          + exception
          + ", which is now the current exception."
          + adjusted(e);
    } else if (event instanceof UnwindEvent.EndCatch e) {
      return e.exception() == 0
          ? "A handler ends, but the runtime finds no caught exception to end."
          : "The handler of " + exception + " ends.";
    } else if (event instanceof UnwindEvent.Query e) {
      return function + asked(e);
    } else if (event instanceof UnwindEvent.Release) {
      return "No handler needs " + exception + " any more, so the runtime releases it.";
    } else if (event instanceof UnwindEvent.Abandon e) {
      return "Record %s of %s is abandoned: its handler or cleanup never ended."
          .formatted(hex(e.record()), exception);
    } else if (event instanceof UnwindEvent.Terminate e) {
      return "The terminate handler runs, because " + terminated(e, function, exception) + ".";
    } else if (event instanceof UnwindEvent.WriteGlobals e) {
      return "The program writes to the block of __cxa_get_globals. It now has %s, and an uncaught count of %d."
          .formatted(
              e.exception() == 0 ? "no current exception" : "a current exception", e.uncaught());
    } else if (event instanceof UnwindEvent.CallPersonality e) {
      return "The next frame has rules of its own, so the runtime calls its personality routine %s."
          .formatted(e.searching() ? "to ask for a handler" : "to run its cleanup or handler");
    } else if (event instanceof UnwindEvent.BlockedWalk e) {
      return "The walk stops at %s, which has no unwind entry that holds there. A record beyond it stays hidden."
          .formatted(Names.function(e.function()));
    }
    throw untold(event);
  }

  private static String thrown(UnwindEvent.Throw event, String exception) {
    return switch (event.origin()) {
      case CXX -> " throws " + exception + ". The search for a handler begins.";
      case FOREIGN -> " raises " + exception + ". Only catch (...) can take it.";
      case FORCED -> " forces " + exception + " up the stack. Cleanups run, with no search.";
    };
  }

  private static String searched(UnwindEvent.SearchFrame event) {
    String type = event.catchType().isEmpty() ? "..." : Names.type(event.catchType());
    return switch (event.decision()) {
      case NO_TABLE -> " has no exception table, so the search goes on.";
      case NO_LANDING_PAD -> " has no landing pad for this call, so the search goes on.";
      case NO_MATCH -> " has handlers for other types only, so the search goes on.";
      case CLEANUP -> " has a cleanup to run later but no matching handler. The search goes on.";
      case HANDLER -> " has a matching catch (" + type + "). The search ends and unwinding begins.";
      case UNEXPECTED -> " has an exception specification that forbids the type. The search ends.";
      case TERMINATE -> " does not list this call in its table, which means noexcept.";
    };
  }

  private String stashed(UnwindEvent.Stash event, String function, String exception) {
    if (event.slot() == 0) {
      return "Record %s of %s is stashed for %s, outside its slot."
          .formatted(hex(event.record()), exception, function);
    }
    return "The %s held %s. It now holds %s, the record of %s."
        .formatted(word(event.slot(), function), displaced(event), hex(event.value()), exception);
  }

  private String displaced(UnwindEvent.Stash event) {
    String value = hex(event.displaced());
    if (state.recordIn(event.displaced()).isPresent()) {
      return "the older record " + value;
    }
    return isBorrowed(event.slot()) ? value : "the return address " + value;
  }

  private String word(long address, String function) {
    return isBorrowed(address)
        ? "word borrowed for %s at %s".formatted(function, hex(address))
        : "slot of %s at %s".formatted(owner(address, function), hex(address));
  }

  /** Whether a scheme keeps records in a word that is no return-address slot. */
  private boolean isBorrowed(long address) {
    return state.borrowed().stream().anyMatch(word -> word.address() == address);
  }

  /** After a tail call the slot is the entry point's own, though the event names its caller. */
  private String owner(long slot, String function) {
    return state
        .stackOf(state.runningThread())
        .map(TraceState.Stack::frames)
        .filter(frames -> slot != 0 && !frames.isEmpty())
        .map(frames -> frames.get(frames.size() - 1))
        .filter(innermost -> innermost.slot() == slot)
        .map(innermost -> function(innermost.pc()))
        .orElse(function);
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

  private static String tested(UnwindEvent.SlotTest event) {
    return switch (event.verdict()) {
      case IN_TEXT -> ", which is in text: an ordinary return address.";
      case RECORD -> ", which is outside text: a record.";
      case OUTSIDE_ARENA -> ", which is outside text but not in the arena: no record.";
      case OTHER_SLOT -> ", which is in the arena but is no record of this slot.";
    };
  }

  private String restored(UnwindEvent.Restore event, String function) {
    if (event.slot() == 0) {
      return ".";
    }
    String value = hex(event.value());
    return switch (event.to()) {
      case SLOT -> ", and the %s holds %s again.".formatted(word(event.slot(), function), value);
      case NEWER_RECORD -> " from under a newer record, which now keeps " + value + ".";
      case REGISTER -> ". An epilogue has popped its slot, so " + value + " goes to a register.";
    };
  }

  private String asked(UnwindEvent.Query event) {
    String current = event.answer() == 0 ? "none" : state.exceptions().label(event.answer());
    return switch (event.question()) {
      case CURRENT_EXCEPTION -> " asks for the current exception: " + current + ".";
      case CURRENT_TYPE -> " asks for the type of the current exception: " + current + ".";
      case UNCAUGHT_COUNT -> " asks how many exceptions are uncaught: " + event.answer() + ".";
      case GLOBALS -> " asks for the exception globals. The current exception is " + current + ".";
    };
  }

  private static String terminated(UnwindEvent.Terminate event, String function, String exception) {
    return switch (event.reason()) {
      case NO_HANDLER -> "no frame has a handler for " + exception;
      case NOEXCEPT -> exception + " may not leave a noexcept function";
      case NOTHING_TO_RETHROW -> function + " rethrew with no current exception";
      case NOTHING_TO_RESUME -> function + " ended a cleanup, and no exception was found in flight";
      case UNEXPECTED -> "an exception specification was broken";
      case UNKNOWN -> "the program or its own runtime called for it";
      case CALLED -> function + " called std::terminate";
    };
  }

  static IllegalArgumentException untold(Event event) {
    return new IllegalArgumentException("no sentence for " + Kinds.nameOf(event));
  }
}
