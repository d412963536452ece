package dev.stowaway.emulator.memory;

/**
 * Where things lie, from low to high. Nothing is randomised. Addresses have 43 bits: the engines
 * run with no MMU, and the ARM64 core has only 44 bits of physical address.
 */
public final class Layout {
  /** Linux's {@code vm.mmap_min_addr}. */
  public static final long LOWEST = 0x1_0000;

  /** A position-independent program, followed by its heap. */
  public static final long PROGRAM = 0x555_5555_0000L;

  /** Memory mapped for a Java runtime, kept apart so that it moves none of the guest's own. */
  public static final long RUNTIME = 0x600_0000_0000L;

  /** {@code mmap} hands out addresses downwards from here. */
  public static final long MMAP_TOP = 0x7ff_f800_0000L;

  public static final long STACK_SIZE = 8 << 20;

  /** The end of the first thread's stack, and of the addresses that the guest may map. */
  public static final long USER_END = 0x7ff_ffff_0000L;

  /** The code that a signal handler returns to, where the kernel supplies it. */
  public static final long SIGNAL_TRAMPOLINE = USER_END + 0x4000;

  /** Instructions that the machine runs for its own ends, and a page for them to write to. */
  public static final long CPU_ROUTINES = USER_END + 0x8000;

  public static final long CPU_SCRATCH = USER_END + 0xa000;

  private Layout() {}

  /** Whether the guest may map a range. */
  public static boolean isUser(long start, long size) {
    return start >= LOWEST && size >= 0 && size <= USER_END - start;
  }
}
