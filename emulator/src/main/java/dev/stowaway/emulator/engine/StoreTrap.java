package dev.stowaway.emulator.engine;

import com.sun.jna.NativeLibrary;
import java.util.function.LongConsumer;

/**
 * The mark in QEMU's TLB that sends each store to a page through a slow check for changed code.
 * Unicorn 2.0 sets it on every page and never takes it off (qemu/accel/tcg/cputlb.c,
 * notdirty_write), but it exports the function that does.
 */
final class StoreTrap {
  /** Unicorn never numbers its one CPU. */
  private static final int UNASSIGNED_CPU_INDEX = -1;

  private StoreTrap() {}

  /**
   * Takes the mark off a page, for as long as the page stays in the TLB. A change of its mapping
   * ends that. The functions are no part of Unicorn's API, and a build without them is only slower.
   *
   * @param suffix with which Unicorn names its copy of QEMU for an architecture
   */
  static LongConsumer remover(NativeLibrary library, String suffix, long uc) {
    try {
      HotFunction setDirty = HotFunction.in(library, "tlb_set_dirty_" + suffix);
      long cpu =
          HotFunction.in(library, "qemu_get_cpu_" + suffix).call(uc, UNASSIGNED_CPU_INDEX, 0, 0, 0);
      return cpu == 0 ? page -> {} : page -> setDirty.call(cpu, page, 0, 0, 0);
    } catch (UnsatisfiedLinkError notExported) {
      return page -> {};
    }
  }
}
