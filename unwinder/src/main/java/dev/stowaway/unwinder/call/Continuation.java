package dev.stowaway.unwinder.call;

import dev.stowaway.unwinder.record.Operation;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A place in the runtime's own code, to which guest code returns or unwinds. The runtime never
 * waits for a guest function: it leaves a frame on the guest's stack and is entered again here.
 */
public enum Continuation {
  ABORT("std::terminate", Operation.OTHER),
  TERMINATE("std::terminate", Operation.OTHER),
  GOT_TERMINATE_HANDLER("std::terminate", Operation.OTHER),
  TERMINATE_HANDLER_RAN("std::terminate", Operation.OTHER, ABORT),
  DESTROYED("__cxa_end_catch", Operation.END_CATCH),
  DESTROYED_NOEXCEPT("__cxa_end_catch", Operation.END_CATCH, TERMINATE),
  UNEXPECTED_THREW("__cxa_call_unexpected", Operation.OTHER),
  GOT_UNEXPECTED_HANDLER("__cxa_call_unexpected", Operation.OTHER),
  UNEXPECTED_HANDLER_RAN("__cxa_call_unexpected", Operation.OTHER, UNEXPECTED_THREW),
  PASS_ON("__cxa_call_unexpected", Operation.OTHER),
  DROPPED_REPLACEMENT("__cxa_call_unexpected", Operation.OTHER),
  DROPPED_ORIGINAL("__cxa_call_unexpected", Operation.OTHER),
  ALLOCATED("__cxa_call_unexpected", Operation.OTHER),
  STOP_FUNCTION_RAN("_Unwind_ForcedUnwind", Operation.OTHER),
  TRACE_FUNCTION_RAN("_Unwind_Backtrace", Operation.OTHER),
  INJECTED_TO_QUERY("signal handler", Operation.OTHER),
  INJECTED_TO_THROW("signal handler", Operation.OTHER),
  INJECTED_ASKS("signal handler", Operation.QUERY),
  INJECTED_ALLOCATED("signal handler", Operation.OTHER),
  INJECTED_LANDED("signal handler", Operation.OTHER),
  INJECTED_THREW("signal handler", Operation.OTHER, INJECTED_LANDED),
  INJECTED_CAUGHT("signal handler", Operation.QUERY),
  PERSONALITY_SEARCHED("_Unwind_RaiseException", Operation.RESUME),
  PERSONALITY_UNWOUND("_Unwind_RaiseException", Operation.RESUME),
  PERSONALITY_FORCED("_Unwind_ForcedUnwind", Operation.RESUME),
  CAUGHT_REPLACEMENT("__cxa_call_unexpected", Operation.OTHER),
  NOT_PASSED_ON("__cxa_call_unexpected", Operation.OTHER),
  CAUGHT_TO_TERMINATE("std::terminate", Operation.OTHER);

  /** The function whose work goes on here. */
  final String function;

  /** Where an exception from the called function lands, as in a {@code catch (...)}. */
  final Optional<Continuation> catchAll;

  private final Operation operation;

  Continuation(String function, Operation operation) {
    this(function, operation, null);
  }

  Continuation(String function, Operation operation, @Nullable Continuation catchAll) {
    this.function = function;
    this.operation = operation;
    this.catchAll = Optional.ofNullable(catchAll);
  }

  public Operation operation() {
    return operation;
  }

  /** Whether the frame exists on arrival. A signal handler has yet to make its own. */
  public boolean hasFrame() {
    return this != INJECTED_TO_QUERY && this != INJECTED_TO_THROW;
  }
}
