package dev.stowaway.simulator.monitor;

/**
 * Something that must hold in every run, whatever the scheme.
 *
 * @param name how reports spell it
 */
public record Invariant(String name, String statement) {
  public static final Invariant RIGHT_EXCEPTION =
      new Invariant(
          "right-exception",
          "each call finds the exception that its own stack is handling or unwinding");

  public static final Invariant RESTORED_ONCE =
      new Invariant(
          "restored-once",
          "each displaced value is put back exactly once, unless its record is abandoned");

  public static final Invariant OWN_MEMORY =
      new Invariant("own-memory", "the runtime writes only its own memory and its slots");

  public static final Invariant DESTROYED_ONCE =
      new Invariant("destroyed-once", "each exception is destroyed once, and not while in use");

  public static final Invariant WORK_NOT_LOST =
      new Invariant("work-not-lost", "a poll finds all the pending work that its thread may do");

  public static final Invariant WORK_RUNS_ONCE =
      new Invariant("work-runs-once", "no interrupt, signal or pending call runs twice");

  public static final Invariant WORK_ON_ITS_THREAD =
      new Invariant(
          "work-on-its-thread", "work runs on the thread that it is for, and not under its mask");

  public static final Invariant NOTHING_LEFT =
      new Invariant("nothing-left", "at exit, the only records are active or abandoned ones");

  /** Checked only on request. */
  public static final Invariant SHADOW_STACK =
      new Invariant("shadow-stack", "each return goes where its call said");

  // For the schemes that use a pthread key.
  public static final Invariant ONE_BLOCK =
      new Invariant("one-block-per-thread", "a thread makes its block of exception state once");
  public static final Invariant NO_LEAKED_KEY =
      new Invariant(
          "no-leaked-key", "between calls, the only key is the one that the runtime uses");
}
