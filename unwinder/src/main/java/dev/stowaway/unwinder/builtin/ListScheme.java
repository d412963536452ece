package dev.stowaway.unwinder.builtin;

import dev.stowaway.unwinder.scheme.Frame;
import dev.stowaway.unwinder.scheme.Port;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.function.LongPredicate;

/**
 * Keeps the records on a list whose head is in one known word, as conventional runtimes keep {@code
 * caughtExceptions}. Such schemes differ only in where that word is.
 */
abstract class ListScheme implements Scheme {
  /** The address of the list's head. */
  abstract long head(Port port);

  @Override
  public long owner(Port port) {
    return head(port);
  }

  @Override
  public void stash(Port port, Frame frame, long record) {
    Chain.push(port, head(port), record);
  }

  @Override
  public long find(Port port, LongPredicate wanted) {
    return Chain.search(port, head(port), wanted, false);
  }

  @Override
  public long restore(Port port, LongPredicate wanted) {
    return Chain.search(port, head(port), wanted, true);
  }
}
