package dev.stowaway.traces.state;

import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.traces.format.Note;
import java.util.Optional;

/**
 * Why {@code std::terminate} was called, in the terms of the source. The event gives only the
 * runtime's view, to which a compiler's landing pad looks like a call by the program.
 *
 * @param step the number of the {@code terminate} event
 * @param pc the place to blame
 */
public record Termination(long step, long pc, Cause cause) {
  /** One of the cases of [except.terminate]. */
  public sealed interface Cause {}

  /**
   * The exception reached a call that must not throw.
   *
   * @param call empty if the trace does not show it
   */
  public record Noexcept(TracedExceptions.Thrown exception, Optional<Note.Code> call)
      implements Cause {}

  /**
   * A destructor let the exception out while another was unwinding the stack.
   *
   * @param destructor mangled; empty if it is not known
   */
  public record ThrowingDestructor(
      TracedExceptions.Thrown exception, TracedExceptions.Thrown unwinding, String destructor)
      implements Cause {}

  /**
   * The search found no handler.
   *
   * @param removed a handler that the source has for it, and the binary has not
   */
  public record NoHandler(TracedExceptions.Thrown exception, Optional<Note.Clause> removed)
      implements Cause {}

  /** The event says all that there is to say. */
  public record Reported(UnwindEvent.Terminate event) implements Cause {}
}
