package dev.stowaway.traces.narrate;

import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.names.SourceNames;
import dev.stowaway.traces.state.Level;
import dev.stowaway.traces.state.Termination;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The {@link Narrator}'s sentences on the search for a handler, and on why one fails. */
record SearchSentences(Subjects subjects) {
  private static final int MAX_NAMED = 3;

  String tell(UnwindEvent.SearchFrame event) {
    CatchClauses handlers =
        new CatchClauses(subjects, event.exception(), event.pc(), event.selector());
    List<CatchClauses.Passed> passed = handlers.passed();
    String frame = subjects.frame(event.pc());
    String before = passed.isEmpty() ? "" : frame + " passes over " + list(passed) + ". ";
    String it = passed.isEmpty() ? frame : "It";
    return before
        + switch (Finding.of(subjects.state(), event)) {
          case NO_TABLE -> it + " has no exception table, so the search goes on.";
          case NO_LANDING_PAD -> it + " has no landing pad for this call, so the search goes on.";
          case NO_MATCH ->
              passed.isEmpty()
                  ? it + " has handlers for other types only, so the search goes on."
                  : "The search goes on.";
          case CLEANUP -> it + " has a cleanup to run later but no handler. The search goes on.";
          case CLEANUP_AND_NO_MATCH -> it + " has a cleanup to run later. The search goes on.";
          case REMOVED_HANDLER -> it + " has no handler here. " + removed(event.pc());
          case HANDLER -> it + matched(event, handlers);
          case UNEXPECTED ->
              it + " has an exception specification that forbids the type. The search ends.";
          case NOEXCEPT ->
              "The exception may not leave "
                  + noexcept(event.pc())
                  + ". "
                  + means(event.decision());
          case UNWINDING -> unwinding(event) + " " + means(event.decision());
        };
  }

  private static String list(List<CatchClauses.Passed> passed) {
    Map<String, String> byReason = new LinkedHashMap<>();
    passed.stream()
        .limit(MAX_NAMED)
        .forEach(each -> byReason.merge(each.reason(), each.clause(), (a, b) -> a + " and " + b));
    return byReason.entrySet().stream()
            .map(each -> each.getValue() + ": " + each.getKey())
            .collect(Collectors.joining("; and "))
        + (passed.size() > MAX_NAMED ? "; and " + (passed.size() - MAX_NAMED) + " more" : "");
  }

  private String matched(UnwindEvent.SearchFrame event, CatchClauses handlers) {
    return " has a matching %s%s. %s"
        .formatted(
            handlers.clause(event.catchType()),
            handlers.through(event.catchType()),
            subjects.state().propagations().isStopped()
                ? "Unwinding begins, but it will not get this far."
                : "The search ends and unwinding begins.");
  }

  private String unwinding(UnwindEvent.SearchFrame event) {
    return "%s is running destructors for %s, and no second exception may leave them."
        .formatted(
            subjects.function(event.pc()),
            subjects.exception(
                subjects.state().propagations().unwindingIn(event.cfa()).orElseThrow()));
  }

  /** How the exception table says that an exception must not pass. */
  private static String means(UnwindEvent.Decision decision) {
    return switch (decision) {
      case HANDLER -> "The compiler has added a landing pad that calls std::terminate.";
      case CLEANUP ->
          "Its landing pad ends in std::terminate, but is listed as a cleanup, so the search goes on.";
      default -> "The table says so by not listing this call.";
    };
  }

  /** What an exception may not leave, at a call that must not throw. */
  String noexcept(long pc) {
    String function = subjects.state().code(pc).map(Note.Code::noexcept).orElse("");
    if (function.isEmpty()) {
      return subjects.author(pc) + ", where this call must not throw, as in a noexcept function";
    }
    return subjects.named(function)
        + (SourceNames.isDestructor(function)
            ? ", which is noexcept, as a destructor is by default"
            : ", which is noexcept");
  }

  private String removed(long pc) {
    return subjects.state().code(pc).map(Note.Code::removedHandler).map(this::removed).orElse("");
  }

  String removed(Note.Clause clause) {
    return "The compiler has removed the catch at %s, having concluded that no exception can reach it. It does so when a destructor on the way always throws, or the callee is declared not to throw."
        .formatted(Subjects.place(clause));
  }

  /** What follows "because". */
  String because(Termination termination) {
    Termination.Cause cause = termination.cause();
    if (cause instanceof Termination.Noexcept e) {
      return subjects.exception(e.exception())
          + " may not leave "
          + e.call().map(call -> noexcept(call.address())).orElse("a noexcept function")
          + ".";
    } else if (cause instanceof Termination.ThrowingDestructor e) {
      return "%s threw %s while the stack was being unwound for %s."
          .formatted(
              e.destructor().isEmpty()
                  ? "a destructor"
                  : "the destructor " + subjects.named(e.destructor()),
              subjects.exception(e.exception()),
              subjects.exception(e.unwinding()));
    } else if (cause instanceof Termination.NoHandler e) {
      return "no frame has a handler for %s.%s"
          .formatted(
              subjects.exception(e.exception()), e.removed().map(c -> " " + removed(c)).orElse(""));
    }
    return reported(((Termination.Reported) cause).event()) + ".";
  }

  private String reported(UnwindEvent.Terminate event) {
    String actor = subjects.actor(event.pc());
    return switch (event.reason()) {
      case NO_HANDLER -> "no frame has a handler for " + subjects.exception(event.exception());
      case NOEXCEPT -> subjects.exception(event.exception()) + " may not leave a noexcept function";
      case NOTHING_TO_RETHROW -> actor + " rethrew with no current exception";
      case NOTHING_TO_RESUME -> actor + " ended a cleanup, and no exception was found in flight";
      case UNEXPECTED -> "an exception specification was broken";
      case CALLED, UNKNOWN -> called(event, actor);
    };
  }

  private String called(UnwindEvent.Terminate event, String actor) {
    List<Level> levels = subjects.state().levels(event.pc());
    if (levels.stream()
        .anyMatch(l -> SourceNames.function(l.function()).startsWith("std::thread::~"))) {
      return "a std::thread was destroyed before it had been joined or detached";
    }
    return event.reason() == UnwindEvent.TerminateReason.CALLED
        ? actor + " called std::terminate"
        : "the program or its own runtime called for it";
  }
}
