package dev.stowaway.simulator.trace;

import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Arm;

/**
 * The frame that libgcc's EHABI unwinder stands at, read from its context: a word of flags, then r0
 * to r15. A walk cannot get there from inside that unwinder, whose own frames are cantunwind.
 */
record VirtualRegisters(Guest guest, long context) implements Registers {
  @Override
  public long get(int register) {
    long value = guest.memory().read(context + (1L + register) * Integer.BYTES, Integer.BYTES);
    // The PC is a return address, and a walk that starts here must look up the call.
    return register == Arm.PC ? value - Short.BYTES : value;
  }

  @Override
  public long pc() {
    return guest.isa().instructionAddress(get(Arm.PC));
  }

  @Override
  public void set(int register, long value) {
    throw new UnsupportedOperationException("the program's own runtime is only watched");
  }

  @Override
  public void jump(long address) {
    set(Arm.PC, address);
  }
}
