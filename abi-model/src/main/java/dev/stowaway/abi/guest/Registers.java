package dev.stowaway.abi.guest;

/**
 * A thread's registers, by the DWARF numbers of {@link dev.stowaway.abi.isa.RegisterFile}. A
 * floating-point register is its low 64 bits.
 */
public interface Registers {
  long get(int register);

  void set(int register, long value);

  long pc();

  /** Sets where the thread goes on. */
  void jump(long address);
}
