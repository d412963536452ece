package dev.stowaway.unwinder.builtin;

import dev.stowaway.unwinder.scheme.Port;

/** Repairs {@link PthreadKey}: the key is made aside, and installed by compare-and-swap. */
final class PthreadKeyOnce extends PthreadKey {
  @Override
  long makeKey(Port port, KeyTable keys) {
    long own = keys.create(port);
    if (own != KeyTable.NO_KEY) {
      if (port.compareAndSwap(keys.sharedKey(), KeyTable.NO_KEY, own)) {
        return own;
      }
      keys.delete(port, own);
    }
    // If the table was full, rivals hold its keys, and one of them is about to win.
    long winner;
    do {
      winner = port.load(keys.sharedKey());
    } while (winner == KeyTable.NO_KEY);
    return winner;
  }
}
