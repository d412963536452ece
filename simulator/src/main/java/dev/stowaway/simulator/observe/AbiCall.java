package dev.stowaway.simulator.observe;

import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.guest.ExecutionContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One call of a function of the exception ABI, from its entry until it returns or lands. */
public final class AbiCall {
  final AbiFunction function;
  final long entry;
  final ExecutionContext context;

  /** The stack pointer with which it returns. */
  final long cfa;

  /** Orders it among the run's activations and calls. */
  final long sequence;

  /** Where it returns to, even if a runtime has put something else in that place. */
  long returnAddress;

  /** What is active for code that it calls; null until that is known. */
  @Nullable StackState state;

  /** The current exception before the call, which a signal handler may still be told. */
  long currentBefore;

  /** Where the exception that it throws or resumes is going. */
  @Nullable Activation propagation;

  /** Whether the runtime has shown which exception that is. */
  boolean identified;

  /** Whether it is a wrapper that has called the function that it wraps. */
  boolean forwarded;

  /** What stops the listening for its return and its landing pads. */
  final List<Runnable> listening = new ArrayList<>();

  AbiCall(
      AbiFunction function,
      long entry,
      ExecutionContext context,
      long cfa,
      long returnAddress,
      long sequence) {
    this.function = function;
    this.entry = entry;
    this.context = context;
    this.cfa = cfa;
    this.returnAddress = returnAddress;
    this.sequence = sequence;
  }

  public AbiFunction function() {
    return function;
  }

  public long entry() {
    return entry;
  }

  /** The stack pointer with which it returns. The runtime's own frames lie under that. */
  public long cfa() {
    return cfa;
  }

  public long returnAddress() {
    return returnAddress;
  }

  public Optional<Activation> propagation() {
    return Optional.ofNullable(propagation);
  }

  /** What was active before its exception set out. */
  public StackState before() {
    return propagation == null ? state() : propagation.outer;
  }

  public StackState state() {
    return state == null ? StackState.EMPTY : state;
  }

  /** Whether it ends at a landing pad, if all goes well. */
  boolean unwinds() {
    return switch (function) {
      case THROW, RETHROW, RETHROW_EXCEPTION, RETHROW_PRIMARY_EXCEPTION, END_CLEANUP -> true;
      case RAISE_EXCEPTION, RESUME, RESUME_OR_RETHROW, FORCED_UNWIND -> true;
      default -> false;
    };
  }
}
