package dev.stowaway.emulator.unicorn;

import com.sun.jna.NativeLibrary;
import org.jspecify.annotations.Nullable;

/**
 * Removes TLB_NOTDIRTY, the flag that sends each store to a page through a slow check for changed
 * code. Unicorn 2.0 sets it on every page and never clears it (qemu/accel/tcg/cputlb.c,
 * notdirty_write), but it exports the function that does.
 *
 * @param setDirty that function, or null for a build that we do not know, which is only slower
 */
record StoreCheck(@Nullable JffiFunction setDirty, long cpu, int tlbPageSize) {
  /** The last release whose source is known to declare both functions as they are called here. */
  private static final int LAST_KNOWN_VERSION = 0x02_01_04;

  /** Unicorn never numbers its one CPU. */
  private static final int UNASSIGNED_CPU_INDEX = -1;

  /** Looks for the undocumented functions of one architecture. The CPU must exist already. */
  static StoreCheck find(NativeLibrary library, String arch, long uc, int tlbPageSize) {
    try {
      int version = library.getFunction("uc_version").invokeInt(new Object[] {0L, 0L}) >>> 8;
      if (version >> 16 == 2 && version <= LAST_KNOWN_VERSION) {
        JffiFunction setDirty = JffiFunction.in(library, "tlb_set_dirty_" + arch);
        Object[] arguments = {uc, UNASSIGNED_CPU_INDEX};
        long cpu = library.getFunction("qemu_get_cpu_" + arch).invokeLong(arguments);
        return new StoreCheck(cpu == 0 ? null : setDirty, cpu, tlbPageSize);
      }
    } catch (UnsatisfiedLinkError notExported) {
      // Stores keep their check.
    }
    return new StoreCheck(null, 0, tlbPageSize);
  }

  /** Removes the flag from the pages of a range, for as long as they stay in the TLB. */
  void skip(long start, long end) {
    long last = (end - 1) | (Engine.PAGE_SIZE - 1);
    for (long at = start & -Engine.PAGE_SIZE; setDirty != null && at < last; at += tlbPageSize) {
      setDirty.call(cpu, at, 0, 0, 0);
    }
  }
}
