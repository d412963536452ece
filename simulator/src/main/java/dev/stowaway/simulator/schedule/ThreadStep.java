package dev.stowaway.simulator.schedule;

import dev.stowaway.unwinder.record.AccessListener.Access;
import java.util.Set;

/**
 * A place at which a thread can be stopped, named by what it is about to do.
 *
 * @param address of an access or a poll point; otherwise, and for a register, 0
 * @param name of a system call or a kind of poll point; otherwise empty
 * @param isPast whether a choice takes effect only after the access, as in a guest's instruction
 */
public record ThreadStep(Kind kind, long address, String name, boolean isPast) {
  public ThreadStep(Kind kind, long address, String name) {
    this(kind, address, name, false);
  }

  /**
   * The calls with which a C library sets up a thread and its heap. They are most of a short
   * thread's system calls, and would make a search three times as long.
   */
  private static final Set<String> HOUSEKEEPING =
      Set.of(
          "brk",
          "mmap",
          "mmap2",
          "munmap",
          "mprotect",
          "madvise",
          "rt_sigprocmask",
          "set_robust_list",
          "rseq",
          "clone3");

  /** The kinds of step. */
  public enum Kind {
    /** A call into the runtime begins. */
    ENTRY,
    LOAD,
    STORE,
    COMPARE_AND_SWAP,
    /** A call is over, and the program's own code is next. */
    RETURN,
    SYSTEM_CALL,
    SYSTEM_RETURN,
    /** An observed instruction, at which something can be injected but no thread is switched. */
    INSTRUCTION,
    /** A poll point, at which an interrupt can be injected but no thread is switched. */
    POLL,
    /** The thread has yielded, or is taken to be spinning. */
    YIELD,
    /** The thread has blocked or exited. */
    STOP
  }

  public static ThreadStep of(Kind kind) {
    return new ThreadStep(kind, 0, "");
  }

  static ThreadStep of(Access access, long address) {
    Kind kind =
        switch (access) {
          case LOAD -> Kind.LOAD;
          case STORE -> Kind.STORE;
          case COMPARE_AND_SWAP -> Kind.COMPARE_AND_SWAP;
        };
    return new ThreadStep(kind, address, "");
  }

  boolean allowsSwitch() {
    return switch (kind) {
      case INSTRUCTION, POLL -> false;
      case SYSTEM_RETURN -> !HOUSEKEEPING.contains(name);
      default -> true;
    };
  }

  boolean isAccess() {
    return kind == Kind.LOAD || isWrite();
  }

  public boolean isWrite() {
    return kind == Kind.STORE || kind == Kind.COMPARE_AND_SWAP;
  }

  /** Whether Java code has begun work for the thread, and must wait if the thread is stopped. */
  boolean isInCall() {
    return isAccess() || kind == Kind.ENTRY || kind == Kind.SYSTEM_CALL;
  }
}
