package dev.stowaway.unwinder.runtime;

import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A place in the runtime's own code, to which guest code returns or unwinds. The runtime never
 * waits for a guest function: it leaves a frame on the guest's stack and is entered again here.
 */
@SuppressWarnings("ImmutableEnumChecker") // The steps are static methods.
enum Continuation {
  ABORT("std::terminate", Operation.OTHER, Termination::abort, null),
  TERMINATE("std::terminate", Operation.OTHER, Termination::fromLandingPad, null),
  GOT_TERMINATE_HANDLER("std::terminate", Operation.OTHER, Termination::runHandler, null),
  TERMINATE_HANDLER_RAN("std::terminate", Operation.OTHER, Termination::abort, ABORT),

  DESTROYED("__cxa_end_catch", Operation.END_CATCH, Release::destroyed, null),
  DESTROYED_NOEXCEPT("__cxa_end_catch", Operation.END_CATCH, Release::destroyed, TERMINATE),

  UNEXPECTED_THREW("__cxa_call_unexpected", Operation.OTHER, Unexpected::handlerThrew, null),
  GOT_UNEXPECTED_HANDLER("__cxa_call_unexpected", Operation.OTHER, Unexpected::runHandler, null),
  UNEXPECTED_HANDLER_RAN(
      "__cxa_call_unexpected", Operation.OTHER, Unexpected::handlerReturned, UNEXPECTED_THREW),
  PASS_ON("__cxa_call_unexpected", Operation.RESUME, Unexpected::passOn, null),
  DROPPED_REPLACEMENT("__cxa_call_unexpected", Operation.OTHER, Unexpected::dropOriginal, null),
  DROPPED_ORIGINAL("__cxa_call_unexpected", Operation.OTHER, Unexpected::allocate, null),
  ALLOCATED("__cxa_call_unexpected", Operation.THROW, Unexpected::throwBadException, null),

  STOP_FUNCTION_RAN("_Unwind_ForcedUnwind", Operation.OTHER, ForcedUnwind::stopReturned, null),
  TRACE_FUNCTION_RAN("_Unwind_Backtrace", Operation.OTHER, Backtrace::traceReturned, null),
  PROBE_QUERIES(Probe.FUNCTION, Operation.OTHER, Probe::enterToQuery, null),
  PROBE_THROWS(Probe.FUNCTION, Operation.OTHER, Probe::enterToThrow, null),
  PROBE_ASKS(Probe.FUNCTION, Operation.QUERY, Probe::ask, null),
  PROBE_ALLOCATED(Probe.FUNCTION, Operation.OTHER, Probe::throwIt, null),
  PROBE_LANDED(Probe.FUNCTION, Operation.OTHER, Probe::beginCatch, null),
  PROBE_THREW(Probe.FUNCTION, Operation.OTHER, Termination::abort, PROBE_LANDED),
  PROBE_CAUGHT(Probe.FUNCTION, Operation.QUERY, Probe::askAndEndCatch, null);

  /** The function whose work goes on here. */
  final String function;

  final Operation operation;
  final Consumer<Call> step;

  /** Where an exception from the called function lands, as in a {@code catch (...)}. */
  final Optional<Continuation> catchAll;

  Continuation(
      String function, Operation operation, Consumer<Call> step, @Nullable Continuation catchAll) {
    this.function = function;
    this.operation = operation;
    this.step = step;
    this.catchAll = Optional.ofNullable(catchAll);
  }

  /** Whether the frame exists on arrival. A signal handler has yet to make its own. */
  boolean hasFrame() {
    return this != PROBE_QUERIES && this != PROBE_THROWS;
  }
}
