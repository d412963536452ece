package dev.stowaway.unwinder.record;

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

  /** A listener that tells this one, and then another. */
  default AccessListener andThen(AccessListener second) {
    AccessListener first = this;
    return new AccessListener() {
      @Override
      public void before(Access access, long address) {
        first.before(access, address);
        second.before(access, address);
      }

      @Override
      public void entered(Operation operation) {
        first.entered(operation);
        second.entered(operation);
      }

      @Override
      public void left() {
        first.left();
        second.left();
      }
    };
  }

  /** The kinds of access. */
  enum Access {
    LOAD,
    STORE,
    COMPARE_AND_SWAP
  }
}
