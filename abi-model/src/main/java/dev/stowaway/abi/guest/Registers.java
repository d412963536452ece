package dev.stowaway.abi.guest;

/**
 * A thread's registers, by the DWARF numbers of {@link dev.stowaway.abi.isa.RegisterFile}. A
 * floating-point register is its low 64 bits. The program counter, as a register, is a code
 * pointer: it has the Thumb bit while the thread runs Thumb code.
 */
public interface Registers {
  long get(int register);

  void set(int register, long value);

  /** The address of the current instruction. */
  long pc();

  /** Sets where the thread goes on, by a code pointer. */
  void jump(long address);
}
