package dev.stowaway.unwinder.builtin;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.unwinder.scheme.Field;
import dev.stowaway.unwinder.scheme.Frame;
import dev.stowaway.unwinder.scheme.Port;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.function.LongPredicate;

/**
 * One list for each thread, headed by x18, which AAPCS64 leaves to the platform. Linux does not
 * reserve it, so compiled code may use it as scratch. Keeping the head itself there, rather than a
 * pointer to it, makes that harmless while the list is empty.
 */
final class ReservedRegister implements Scheme {
  private static final int X18 = 18;

  @Override
  public boolean supports(Isa isa) {
    return isa == Isa.ARM64;
  }

  @Override
  public long owner(Port port) {
    return port.thread().storage();
  }

  /** A new thread starts with a copy of its creator's registers. */
  @Override
  public void startThread(Port port) {
    port.storeRegister(X18, 0);
  }

  @Override
  public void stash(Port port, Frame frame, long record) {
    port.store(record, Field.DISPLACED, port.loadRegister(X18));
    port.storeRegister(X18, record);
  }

  @Override
  public long find(Port port, LongPredicate wanted) {
    return Chain.searchRegister(port, X18, wanted, false);
  }

  @Override
  public long restore(Port port, LongPredicate wanted) {
    return Chain.searchRegister(port, X18, wanted, true);
  }
}
