package dev.stowaway.simulator.interrupt;

import dev.stowaway.abi.guest.Guest;

/** The header's table of the guest functions that the simulator may enter. */
record Hooks(Guest guest, long address) {
  static final String SYMBOL = "stowaway_hooks";

  long throwInterrupt() {
    return word(0);
  }

  long beforeNew() {
    return word(1);
  }

  /** {@code pthread_mutex_trylock}, or 0. */
  long tryLock() {
    return word(2);
  }

  private long word(int index) {
    int size = guest.isa().wordSize();
    return guest.memory().read(address + (long) index * size, size);
  }
}
