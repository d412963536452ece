package dev.stowaway.emulator.linux;

import dev.stowaway.emulator.memory.GuestMemory;
import java.util.OptionalLong;

/** A thread's signal mask, its pending signals and its alternate stack. */
final class ThreadSignals {
  private static final int SS_ONSTACK = 1;
  private static final int SS_DISABLE = 2;
  private static final int MINSIGSTKSZ = 2048;
  private static final int STACK_T_SIZE = 24;

  final PendingSignals pending = new PendingSignals();
  long blocked;

  /** The mask to go back to after a call that waits under another, such as sigsuspend. */
  OptionalLong suspendedMask = OptionalLong.empty();

  private long stackStart;
  private long stackSize;

  boolean hasDeliverable() {
    return (pending.mask() & ~blocked) != 0;
  }

  /** Whether a handler that asks for the alternate stack would have to move to it. */
  boolean canEnterAlternateStack(long sp) {
    return stackSize != 0 && !onAlternateStack(sp);
  }

  boolean onAlternateStack(long sp) {
    return sp > stackStart && sp - stackStart <= stackSize;
  }

  long alternateStackTop() {
    return stackStart + stackSize;
  }

  /** The alternate stack as a {@code stack_t}. */
  byte[] describeStack(long sp) {
    int use = onAlternateStack(sp) ? SS_ONSTACK : 0;
    var stack = GuestMemory.structure(STACK_T_SIZE).putLong(stackStart);
    return GuestMemory.bytesOf(stack.putLong(stackSize == 0 ? SS_DISABLE : use).putLong(stackSize));
  }

  /** Sets the alternate stack from a {@code stack_t}, and returns the result of sigaltstack. */
  long setStack(GuestMemory memory, long address, long sp) {
    var stack = memory.readStructure(address, STACK_T_SIZE);
    long start = stack.getLong();
    boolean disable = (stack.getLong() & SS_DISABLE) != 0;
    long size = stack.getLong();
    if (onAlternateStack(sp)) {
      return Errno.EPERM.result();
    }
    if (!disable && size < MINSIGSTKSZ) {
      return Errno.ENOMEM.result();
    }
    stackStart = disable ? 0 : start;
    stackSize = disable ? 0 : size;
    return 0;
  }
}
