package dev.stowaway.emulator.platform;

/**
 * A policy that is told of each place where the running thread could be stopped, and may stop it
 * there through its {@code Control}. Under a controller even a lone thread runs in slices.
 */
public interface Controller extends SchedulingPolicy {
  /** The call that ends a signal handler. A board reports an exception return as this. */
  String END_OF_HANDLER = "rt_sigreturn";

  /** The thread is about to make a system call that affects other threads or the output. */
  void beforeSystemCall(String name);

  /** A system call is over, and has neither blocked its thread, nor ended it, nor yielded. */
  void afterSystemCall(String name);

  /** An intercept's handler has finished running in place of an instruction. */
  void afterHandler();

  /** Whether the run has passed a choice. A {@code WarmStart} replays only up to there. */
  boolean hadChoice();
}
