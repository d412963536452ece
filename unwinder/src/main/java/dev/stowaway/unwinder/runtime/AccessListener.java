package dev.stowaway.unwinder.runtime;

/** Is told of each access through the port, before it happens. */
@FunctionalInterface
public interface AccessListener {
  AccessListener NONE = (access, address) -> {};

  /** The address is 0 for a return address that is in a register. */
  void before(Access access, long address);

  /** The kinds of access. */
  enum Access {
    LOAD,
    STORE,
    COMPARE_AND_SWAP
  }
}
