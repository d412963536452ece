package dev.stowaway.emulator;

/**
 * A policy that is told of each place where the running thread could be stopped, and may stop it
 * there through its {@link Control}. Under a controller even a lone thread runs in slices.
 */
public interface Controller extends SchedulingPolicy {
  /** The call with which a handler returns. A bare board reports its exception return as this. */
  String END_OF_HANDLER = "rt_sigreturn";

  /** The thread is about to make a system call that other threads, or the output, would show. */
  void beforeSystemCall(String name);

  /** A system call is over, and has neither blocked its thread, nor ended it, nor yielded. */
  void afterSystemCall(String name);

  /** A handler has done its work in place of an intercepted instruction. */
  void afterHandler();

  /** Whether this run could by now differ from another, for a {@link WarmStart} to know. */
  boolean hadChoice();
}
