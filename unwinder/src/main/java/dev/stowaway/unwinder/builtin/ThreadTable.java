package dev.stowaway.unwinder.builtin;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.unwinder.scheme.Port;

/** One list for each thread, in an array that the thread's number indexes. */
final class ThreadTable extends ListScheme {
  @Override
  long head(Port port) {
    int capacity = Port.GLOBALS_SIZE / port.wordSize();
    int index = port.thread().id() - 1;
    if (index >= capacity) {
      throw new StowawayException(
          "thread-table has room for %d threads in a run; use --scheme tls".formatted(capacity));
    }
    return port.globals() + (long) index * port.wordSize();
  }
}
