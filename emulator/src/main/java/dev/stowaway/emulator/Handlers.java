package dev.stowaway.emulator;

import dev.stowaway.abi.AddressRange;
import org.jspecify.annotations.Nullable;

/** Handlers by address, in an open-addressed table so that finding one allocates nothing. */
final class Handlers {
  private static final int INITIAL_SIZE = 256;
  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

  private long[] addresses = new long[INITIAL_SIZE];
  private @Nullable Runnable[] handlers = new Runnable[INITIAL_SIZE];
  private int count;

  @Nullable Runnable at(long address) {
    return handlers[slot(address)];
  }

  void put(long address, Runnable handler) {
    int slot = slot(address);
    count += handlers[slot] == null ? 1 : 0;
    addresses[slot] = address;
    handlers[slot] = handler;
    if (2 * count > handlers.length) {
      rebuild(2 * handlers.length, new AddressRange(0, 0));
    }
  }

  void removeIn(AddressRange range) {
    for (int slot = 0; slot < handlers.length; slot++) {
      if (handlers[slot] != null && range.contains(addresses[slot])) {
        rebuild(handlers.length, range);
        return;
      }
    }
  }

  private void rebuild(int size, AddressRange without) {
    long[] oldAddresses = addresses;
    @Nullable Runnable[] oldHandlers = handlers;
    addresses = new long[size];
    handlers = new Runnable[size];
    count = 0;
    for (int slot = 0; slot < oldHandlers.length; slot++) {
      Runnable handler = oldHandlers[slot];
      if (handler != null && !without.contains(oldAddresses[slot])) {
        put(oldAddresses[slot], handler);
      }
    }
  }

  private int slot(long address) {
    int mask = handlers.length - 1;
    int slot = (int) ((address * GOLDEN_RATIO) >>> Integer.SIZE) & mask;
    while (handlers[slot] != null && addresses[slot] != address) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }
}
