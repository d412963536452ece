package dev.stowaway.unwinder.builtin;

import dev.stowaway.unwinder.scheme.Port;

/** One list for all threads, as in a C++ library that was built without thread support. */
final class Global extends ListScheme {
  @Override
  long head(Port port) {
    return port.globals();
  }
}
