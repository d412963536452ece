package dev.stowaway.unwinder.builtin;

import dev.stowaway.unwinder.scheme.Port;

/** What C++ libraries do today: one list for each thread, in thread-local storage. */
public final class Tls extends ListScheme {
  @Override
  long head(Port port) {
    return port.thread().storage();
  }
}
