package dev.stowaway.unwinder.runtime;

/** Is told of each call into the runtime, and of each access through the port before it happens. */
@FunctionalInterface
public interface AccessListener {
  AccessListener NONE = (access, address) -> {};

  /** The address is 0 for a register. */
  void before(Access access, long address);

  /** The running thread has entered the runtime, with its registers still as the guest set them. */
  default void entered(Operation operation) {}

  /** That call is over. One that faults, or that a signal handler leaves for good, never is. */
  default void left() {}

  /** The kinds of access. */
  enum Access {
    LOAD,
    STORE,
    COMPARE_AND_SWAP
  }
}
