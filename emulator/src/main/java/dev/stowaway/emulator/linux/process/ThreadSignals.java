package dev.stowaway.emulator.linux.process;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.memory.GuestMemory;
import java.util.Arrays;
import java.util.OptionalLong;

/** A thread's signal mask, its pending signals and its alternate stack. */
public final class ThreadSignals {
  private static final int SS_ONSTACK = 1;
  private static final int SS_DISABLE = 2;
  private static final int MINSIGSTKSZ = 2048;
  private static final int STACK_T_WORDS = 3;

  public final PendingSignals pending = new PendingSignals();
  public long blocked;

  /** The mask to go back to after a call that waits under another, such as sigsuspend. */
  public OptionalLong suspendedMask = OptionalLong.empty();

  private long stackStart;
  private long stackSize;

  public boolean hasDeliverable() {
    return (pending.mask() & ~blocked) != 0;
  }

  /** Whether a handler that asks for the alternate stack would have to move to it. */
  public boolean canEnterAlternateStack(long sp) {
    return stackSize != 0 && !onAlternateStack(sp);
  }

  boolean onAlternateStack(long sp) {
    return sp > stackStart && sp - stackStart <= stackSize;
  }

  public long alternateStackTop() {
    return stackStart + stackSize;
  }

  /** The alternate stack as a {@code stack_t}. */
  public byte[] describeStack(long sp, int wordSize) {
    int use = onAlternateStack(sp) ? SS_ONSTACK : 0;
    var stack = GuestMemory.structure(STACK_T_WORDS * Long.BYTES);
    // On a 32-bit ISA, each word overwrites the unused high half of the one before.
    stack.putLong(0, stackStart).putLong(wordSize, stackSize == 0 ? SS_DISABLE : use);
    stack.putLong(2 * wordSize, stackSize);
    return Arrays.copyOf(GuestMemory.bytesOf(stack), STACK_T_WORDS * wordSize);
  }

  /** Sets the alternate stack from a {@code stack_t}, and returns the result of sigaltstack. */
  public long setStack(GuestProcess process, long address, long sp) {
    long start = process.word(address, 0);
    int flags = (int) process.word(address, 1);
    boolean disable = flags == SS_DISABLE;
    long size = process.word(address, 2);
    if (onAlternateStack(sp)) {
      return Errno.EPERM.result();
    }
    if (flags != 0 && flags != SS_ONSTACK && !disable) {
      return Errno.EINVAL.result();
    }
    if (!disable && size < MINSIGSTKSZ) {
      return Errno.ENOMEM.result();
    }
    stackStart = disable ? 0 : start;
    stackSize = disable ? 0 : size;
    return 0;
  }
}
