package dev.stowaway.unwinder.record;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.record.AccessListener.Access;
import dev.stowaway.unwinder.scheme.Frame;

/** A walk as a scheme sees it, with the slot reached through the port. */
record PortFrame(FrameCursor cursor, MeteredPort port, Guest guest, CodeMap code) implements Frame {
  @Override
  public long pc() {
    return cursor.pc();
  }

  @Override
  public long stackPointer() {
    long pushedArguments = cursor.isDescribed() ? cursor.description().row().argsSize() : 0;
    return cursor.stackPointer() + pushedArguments;
  }

  @Override
  public long cfa() {
    return cursor.cfa();
  }

  @Override
  public long slot() {
    return cursor.slot();
  }

  @Override
  public boolean isPopped() {
    return cursor.isPopped();
  }

  @Override
  public long loadSlot() {
    long slot = cursor.slot();
    return slot == 0 ? cursor.unsavedReturnAddress() : cursor.uncovered(slot, port.load(slot));
  }

  @Override
  public void storeSlot(long value) {
    long slot = cursor.slot();
    if (slot != 0) {
      port.store(slot, value);
      return;
    }
    port.step(Access.STORE, 0);
    if (!cursor.setUnsavedReturnAddress(value)) {
      throw new StowawayException(
          "%s has a landing pad but never saves its return address, so it has no slot for the exception; compile it with -funwind-tables"
              .formatted(code.nameAt(pc())));
    }
  }

  @Override
  public long savedAt(int register) {
    return cursor.addressOfSaved(register);
  }

  @Override
  public void uncover(long address, long displaced) {
    cursor.uncover(address, displaced);
  }

  @Override
  public long sign(long pointer) {
    SigningKey key = cursor.description().row().signedWith();
    // The function signs on entry, when its stack pointer is the CFA.
    return key == SigningKey.NONE ? pointer : guest.sign(pointer, cursor.cfa(), key);
  }

  @Override
  public boolean toCaller(long returnAddress) {
    return cursor.step(returnAddress);
  }

  @Override
  public boolean isBlocked() {
    return cursor.isBlocked();
  }
}
