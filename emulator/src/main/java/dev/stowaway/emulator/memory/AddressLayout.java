package dev.stowaway.emulator.memory;

/**
 * The fixed addresses in an address space. Nothing is randomised.
 *
 * @param program the base of a position-independent program, which is followed by its heap
 * @param runtime memory for a Java runtime, kept apart so that it moves none of the guest's own
 * @param mmapTop {@code mmap} hands out addresses downwards from here
 * @param userEnd the end of the first thread's stack, and of the addresses that the guest may map
 */
public record AddressLayout(long program, long runtime, long mmapTop, long userEnd) {
  /** Linux's {@code vm.mmap_min_addr}. */
  public static final long LOWEST = 0x1_0000;

  public static final long STACK_SIZE = 8 << 20;
  public static final String STACK_NAME = "[stack]";

  /**
   * For 64-bit ISAs. Addresses have 43 bits: the engines run with no MMU, and the ARM64 core has
   * only 44 bits of physical address.
   */
  public static final AddressLayout WIDE =
      new AddressLayout(0x555_5555_0000L, 0x600_0000_0000L, 0x7ff_f800_0000L, 0x7ff_ffff_0000L);

  /** The code that a signal handler returns to, where the kernel supplies it. */
  public long signalTrampoline() {
    return userEnd + 0x4000;
  }

  /** The page of routines that the machine itself runs on the CPU. */
  public long cpuRoutines() {
    return userEnd + 0x8000;
  }

  /** The page that those routines use for data. */
  public long cpuScratch() {
    return userEnd + 0xa000;
  }

  /** A page at which nothing stays mapped. */
  long sparePage() {
    return userEnd + 0xc000;
  }

  /** Whether the guest may map a range. */
  public boolean isUser(long start, long size) {
    return start >= LOWEST && size >= 0 && size <= userEnd - start;
  }
}
