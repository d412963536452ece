package dev.stowaway.simulator.observe;

import dev.stowaway.abi.event.UnwindEvent;

/**
 * Hears what the {@link AbiObserver} sees. It is called in the middle of the guest's run, and may
 * only look. An exception is given by its address, as in events.
 */
public interface AbiListener {
  /**
   * A call begins, at the function's first instruction. A runtime's own inner calls are left out.
   */
  default void entered(AbiCall call) {}

  /** It has returned or landed, or its frame is found to be gone. */
  default void left(AbiCall call) {}

  /** What happened, in the words of a trace. */
  default void event(UnwindEvent event) {}

  /** The runtime has said what the current exception is. */
  default void found(AbiCall call, Answer how, long exception, StackState state) {}

  /** The runtime has said how many exceptions are in flight. */
  default void counted(AbiCall call, long count, StackState state) {}

  /** A landing pad or a handler has been given something other than its exception. */
  default void misdelivered(AbiCall call, Activation receiver, long given) {}

  /** A cleanup or a handler is over, at the start of the call that ends it. */
  default void ended(AbiCall call, Activation activation) {}

  /** An exception has landed in a later frame than the first that might have taken it. */
  default void moved(Activation planned, Activation actual) {}

  /** Its destructor has been called or, if it has none, its memory freed. */
  default void destroyed(ThrownException exception, boolean again) {}

  default void usedAfterDestruction(AbiCall call, ThrownException exception) {}

  /** Its last handler has ended, and it has not been destroyed. */
  default void leaked(AbiCall call, ThrownException exception) {}
}
