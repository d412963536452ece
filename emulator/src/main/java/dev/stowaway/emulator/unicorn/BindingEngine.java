package dev.stowaway.emulator.unicorn;

import com.github.unidbg.arm.backend.unicorn.BlockHook;
import com.github.unidbg.arm.backend.unicorn.EventMemHook;
import com.github.unidbg.arm.backend.unicorn.Unicorn;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import unicorn.UnicornConst;
import unicorn.UnicornException;

/** The ARM cores, through the Unicorn Java binding, which carries its own native library. */
public class BindingEngine extends Engine {
  // QEMU's numbers for ARM exceptions (qemu/target/arm/cpu.h), as an interrupt reports them.
  public static final int EXCP_SWI = 2;
  public static final int EXCP_PREFETCH_ABORT = 3;
  public static final int EXCP_DATA_ABORT = 4;
  public static final int EXCP_BKPT = 7;
  public static final int EXCP_EXCEPTION_EXIT = 8;

  /** UC_CTL_WRITE(UC_CTL_UC_PAGE_SIZE, 1). */
  private static final int CTL_PAGE_SIZE = 1 | 1 << 26 | 1 << 30;

  private final Unicorn unicorn;

  BindingEngine(int architecture, int mode, String symbolSuffix) {
    this(BindingLibrary.load(), new Unicorn(architecture, mode), symbolSuffix);
  }

  private BindingEngine(NativeLibrary library, Unicorn unicorn, String symbolSuffix) {
    super(library, withLargePages(library, BindingLibrary.enginePointer(unicorn)), symbolSuffix);
    this.unicorn = unicorn;

    hookInvalidAccess(Exit.BAD_FETCH, UnicornConst.UC_HOOK_MEM_FETCH_INVALID);
    hookInvalidAccess(Exit.BAD_ACCESS, UnicornConst.UC_HOOK_MEM_READ_INVALID);
    hookInvalidAccess(Exit.BAD_ACCESS, UnicornConst.UC_HOOK_MEM_WRITE_INVALID);
  }

  public static Engine arm64() {
    return new BindingEngine(UnicornConst.UC_ARCH_ARM64, UnicornConst.UC_MODE_ARM, "aarch64");
  }

  /**
   * ARM cores have pages of 1 KiB, so four times the misses in the TLB and the jumps between pages.
   * Unicorn lets only a 32-bit core choose, though both honour the choice, so the engine's first
   * field, its architecture, says ARM during the call. The size that it takes is twice that given.
   */
  private static long withLargePages(NativeLibrary library, long uc) {
    Pointer engine = new Pointer(uc);
    int architecture = engine.getInt(0);
    if (architecture == UnicornConst.UC_ARCH_ARM || architecture == UnicornConst.UC_ARCH_ARM64) {
      engine.setInt(0, UnicornConst.UC_ARCH_ARM);
      library.getFunction("uc_ctl").invokeInt(new Object[] {uc, CTL_PAGE_SIZE, PAGE_SIZE / 2});
      engine.setInt(0, architecture);
    }
    return uc;
  }

  private void hookInvalidAccess(Exit reason, int hookTypes) {
    boolean isStore = hookTypes == UnicornConst.UC_HOOK_MEM_WRITE_INVALID;
    EventMemHook hook = (u, address, size, value, user) -> faulted(reason, address, isStore);
    unicorn.hook_add_new(hook, hookTypes, null);
  }

  @Override
  void start(long pc, long budget) {
    try {
      unicorn.emu_start(pc, NO_END, 0, budget);
    } catch (UnicornException e) {
      // Any other error has called a hook, and the reason that the hook recorded is kept.
      exitWith(Exit.INVALID_INSTRUCTION, 0);
    }
  }

  @Override
  public void stop() {
    unicorn.emu_stop();
  }

  @Override
  public long read(int register) {
    return unicorn.reg_read(register);
  }

  @Override
  public void write(int register, long value) {
    unicorn.reg_write(register, value);
  }

  @Override
  public byte[] readWide(int register, int size) {
    return unicorn.reg_read(register, size);
  }

  @Override
  public void writeWide(int register, byte[] value) {
    unicorn.reg_write(register, value);
  }

  @Override
  public long readSlots(int[] ids, long[] values, int slot, long missing) {
    values[slot] = read(ids[slot]);
    return 1L << slot;
  }

  @Override
  public void writeSlots(int[] ids, long[] values, long slots) {
    for (long rest = slots; rest != 0; rest &= rest - 1) {
      int slot = Long.numberOfTrailingZeros(rest);
      write(ids[slot], values[slot]);
    }
  }

  @Override
  long saveToNewContext() {
    long context = unicorn.context_alloc();
    unicorn.context_save(context);
    return context;
  }

  @Override
  void freeContext(long context) {
    Unicorn.free(context);
  }

  @Override
  public void restoreContext(long context) {
    unicorn.context_restore(context);
  }

  @Override
  public void dropTranslations(long start, long end) {
    unicorn.removeJitCodeCache(start, end);
  }

  @Override
  public void onBlock(BlockListener listener) {
    BlockHook hook = (u, address, size, user) -> listener.enter(address, size);
    unicorn.hook_add_new(hook, 1, 0, null);
  }

  @Override
  void destroy() {
    unicorn.closeAll();
  }
}
