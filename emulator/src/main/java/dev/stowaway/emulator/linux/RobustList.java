package dev.stowaway.emulator.linux;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.guest.MemoryFault;

/** The robust mutexes that a thread holds, as {@code set_robust_list(2)} describes them. */
final class RobustList {
  private static final int FUTEX_WAITERS = 0x8000_0000;
  private static final int FUTEX_OWNER_DIED = 0x4000_0000;
  private static final int FUTEX_TID_MASK = 0x3fff_ffff;
  private static final int ROBUST_LIST_LIMIT = 2048;

  private RobustList() {}

  /** Marks each mutex of an exiting thread as having lost its owner, and wakes a waiter. */
  static void release(GuestProcess process, Futexes futexes, GuestThread thread) {
    long head = thread.robustList;
    try {
      long futexOffset = Cursor.signExtend(process.word(head, 1), Byte.SIZE * process.wordSize);
      long entry = process.word(head, 0);
      for (int i = 0; entry != head && i < ROBUST_LIST_LIMIT; i++) {
        long futex = entry + futexOffset;
        int value = (int) process.memory.read(futex, Integer.BYTES);
        if ((value & FUTEX_TID_MASK) == thread.tid()) {
          process.memory.write(futex, Integer.BYTES, (value & FUTEX_WAITERS) | FUTEX_OWNER_DIED);
          futexes.wake(futex, 1, Futexes.ANY_BITS);
        }
        entry = process.word(entry, 0);
      }
    } catch (MemoryFault noList) {
      // Linux too gives up on a list that it cannot read.
    }
  }
}
