package dev.stowaway.unwinder.scheme;

/** A position in a walk up the stack. It is valid only during the call that received it. */
public interface Frame {
  /** An address within the call that this frame is making. */
  long pc();

  /** The stack pointer that a landing pad of this frame has. */
  long stackPointer();

  /** The canonical frame address: the stack pointer in the caller, before the call. */
  long cfa();

  /** Where the return address is in memory; 0 if it is in a register, or if there is none. */
  long slot();

  /**
   * Whether the function keeps its return address in a register here, as after an ARM epilogue.
   * {@link #slot} is then 0, or the register's copy in a signal frame.
   */
  boolean isPopped();

  /** Reads the return address, wherever it is. The outermost frame has 0. */
  long loadSlot();

  /** Replaces the return address, wherever it is. */
  void storeSlot(long value);

  /** Where this frame has saved a register of its caller, by DWARF number; 0 if it has not. */
  long savedAt(int register);

  /** Makes the rest of this walk read {@code displaced} at a word that now holds a record. */
  void uncover(long address, long displaced);

  /** Signs a pointer as this function signs its return address; most do not. */
  long sign(long pointer);

  /**
   * Moves to the caller.
   *
   * @param returnAddress where this frame really returns to
   * @return false if the walk has ended
   */
  boolean toCaller(long returnAddress);

  /** Whether the walk ended before the stack did, for want of unwind information. */
  boolean isBlocked();
}
