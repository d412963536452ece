package dev.stowaway.abi.guest;

import java.util.OptionalInt;

/** The running thread, at the first instruction of a function. */
public record FunctionEntry(Guest guest) {
  public long argument(int index) {
    return guest.registers().get(guest.isa().calls().arguments().get(index));
  }

  /** The stack pointer with which the function returns. */
  public long cfa() {
    int pushed = guest.isa().calls().linkRegister().isPresent() ? 0 : guest.isa().wordSize();
    return guest.registers().get(stackPointer()) + pushed;
  }

  /** Without its signature. */
  public long returnAddress() {
    OptionalInt link = guest.isa().calls().linkRegister();
    Registers registers = guest.registers();
    return guest
        .isa()
        .stripSignature(
            link.isPresent()
                ? registers.get(link.getAsInt())
                : guest.memory().read(registers.get(stackPointer()), guest.isa().wordSize()));
  }

  public void returnValue(long value) {
    Registers registers = guest.registers();
    long target = returnAddress();
    if (guest.isa().calls().linkRegister().isEmpty()) {
      registers.set(stackPointer(), registers.get(stackPointer()) + guest.isa().wordSize());
    }
    registers.set(guest.isa().calls().result(), value);
    registers.jump(target);
  }

  /** Enters another function in this one's place. */
  public void divert(long function, long... arguments) {
    for (int i = 0; i < arguments.length; i++) {
      guest.registers().set(guest.isa().calls().arguments().get(i), arguments[i]);
    }
    guest.registers().jump(function);
  }

  private int stackPointer() {
    return guest.isa().registers().stackPointer();
  }
}
