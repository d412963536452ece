package dev.stowaway.emulator.unicorn;

import com.sun.jna.NativeLibrary;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import unicorn.UnicornConst;

/**
 * One instance of Unicorn. Its own hooks only record why the CPU must stop, so the machine works
 * outside {@code emu_start}. Register ids are Unicorn's. Only {@link #stop} is thread-safe.
 */
public abstract class Engine implements AutoCloseable {
  /** Why {@link #run} returned. */
  public enum Exit {
    /** The budget is used up, or {@link #stop} was called. */
    PAUSED,
    INTERRUPT,
    SYSCALL_INSTRUCTION,
    INVALID_INSTRUCTION,
    BAD_ACCESS,
    BAD_FETCH,
    /** The next instruction is one given to {@link GuestHooks#breakAt}. */
    WATCHED,
    /** A listener has called {@link GuestHooks#stopAfter}. */
    REQUESTED
  }

  /** Is called at the start of each basic block. */
  @FunctionalInterface
  public interface BlockListener {
    void enter(long address, int size);
  }

  /** Decides a load or store that a region's protection forbids. */
  @FunctionalInterface
  public interface AccessFilter {
    boolean allows(long address, boolean isStore);
  }

  /** Unicorn reads this as "no end address", and then invalidates nothing after a run. */
  static final long NO_END = 0;

  static final int PAGE_SIZE = 4096;

  /** The {@code uc_engine *}. */
  final long uc;

  final NativeLibrary library;
  final long contextSize;
  final Traps traps;
  final Tlb tlb = new Tlb();
  private final GuestHooks hooks = new GuestHooks(this);
  private final Set<Long> contexts = new HashSet<>();
  private final Set<Long> keptContexts = new HashSet<>();

  private @Nullable Runnable badAccessListener;
  private Exit exit = Exit.PAUSED;
  private long detail;
  private boolean faultWasStore;
  private AccessFilter accessFilter = (address, isStore) -> false;

  Engine(NativeLibrary library, long uc, String symbolSuffix) {
    this.library = library;
    this.uc = uc;
    // Unicorn creates its CPU at the first call that needs one, such as this.
    contextSize = library.getFunction("uc_context_size").invokeLong(new Object[] {uc});
    tlb.wrapFill(library, symbolSuffix, uc);
    traps = new Traps(this);
  }

  /** Runs at most {@code budget} instructions, or with no limit if that is 0. */
  public final Exit run(long pc, long budget) {
    exit = Exit.PAUSED;
    hooks.beforeRun();
    start(pc, budget);
    int trap = traps.take();
    if (trap != Traps.NONE) {
      exitWith(trap == Traps.SYSCALL_INSTRUCTION ? Exit.SYSCALL_INSTRUCTION : Exit.INTERRUPT, trap);
    }
    hooks.afterRun();
    return exit;
  }

  public final GuestHooks hooks() {
    return hooks;
  }

  /** The number of the last interrupt, or the address of the last bad access or fetch. */
  public final long detail() {
    return detail;
  }

  public final boolean faultWasStore() {
    return faultWasStore;
  }

  /** The filter runs in mid-instruction, and must not change the regions. */
  public final void beforeRefusing(AccessFilter filter) {
    accessFilter = filter;
  }

  /** The listener runs in mid-instruction, before a failed load overwrites its register. */
  public final void onBadAccess(Runnable listener) {
    badAccessListener = listener;
  }

  /** Saves all of the CPU's state in a new context, and returns its handle. */
  public final long saveContext() {
    long context = saveToNewContext();
    contexts.add(context);
    return context;
  }

  public final void releaseContext(long context) {
    contexts.remove(context);
    freeContext(context);
  }

  /** Keeps {@link #releaseRunState} from freeing a context. */
  public final void keepContext(long context) {
    contexts.remove(context);
    keptContexts.add(context);
  }

  /** Maps host memory into the guest. */
  public final void map(long address, long size, int protection, long hostAddress) {
    require(call("uc_mem_map_ptr", uc, address, size, protection, hostAddress));
    tellTlb(address, size, protection);
  }

  /** The range must be exactly that of one {@link #map}. */
  public final void unmap(long address, long size) {
    require(call("uc_mem_unmap", uc, address, size));
    tellTlb(address, size, UnicornConst.UC_PROT_NONE);
  }

  /** Changes a protection. The range must be exactly that of one {@link #map}. */
  public final void protect(long address, long size, int protection) {
    require(call("uc_mem_protect", uc, address, size, protection));
    tellTlb(address, size, protection);
  }

  /** Lets stores to a page that the filter has allowed pass it, while the page is in the TLB. */
  public final void skipStoreCheck(long address) {
    tlb.skipStoreCheck(address);
  }

  /** Drops the watches and the contexts of a run that is over. */
  public final void releaseRunState() {
    contexts.forEach(this::freeContext);
    contexts.clear();
    hooks.clear();
  }

  @Override
  public final void close() {
    releaseRunState();
    keptContexts.forEach(this::freeContext);
    keptContexts.clear();
    destroy();
    tlb.release();
    traps.release();
  }

  private void tellTlb(long address, long size, int protection) {
    tlb.regionChanges(address);
    if (protection == (UnicornConst.UC_PROT_READ | UnicornConst.UC_PROT_WRITE)) {
      tlb.addData(address, size);
    }
  }

  final Exit exit() {
    return exit;
  }

  final void exitWith(Exit reason, long reasonDetail) {
    if (exit == Exit.PAUSED) {
      exit = reason;
      detail = reasonDetail;
      if (reason == Exit.BAD_ACCESS && badAccessListener != null) {
        badAccessListener.run();
      }
    }
  }

  /**
   * Records a bad access or fetch, and returns whether the hook should report it as handled. After
   * an unhandled access the PC is that of whichever block last set it. So if no listener saves the
   * state, which means that the guest is about to die, the access gets a page and the run is
   * stopped. That leaves the PC at the start of the right block.
   */
  final boolean faulted(Exit reason, long address, boolean isStore) {
    if (reason == Exit.BAD_ACCESS && accessFilter.allows(address, isStore)) {
      return true;
    }
    faultWasStore = exit == Exit.PAUSED ? isStore : faultWasStore;
    exitWith(reason, address);
    boolean stopInstead = reason == Exit.BAD_ACCESS && badAccessListener == null;
    if (stopInstead) {
      // This fails, harmlessly, if the page is there with another protection.
      call("uc_mem_map", uc, address & -PAGE_SIZE, (long) PAGE_SIZE, UnicornConst.UC_PROT_ALL);
      stop();
    }
    return stopInstead;
  }

  final void interrupted(Exit reason, int number) {
    exitWith(reason, number);
    stop();
  }

  static void require(int error) {
    if (error != UnicornConst.UC_ERR_OK) {
      throw new IllegalStateException("Unicorn failed with error " + error);
    }
  }

  final int call(String function, Object... arguments) {
    return library.getFunction(function).invokeInt(arguments);
  }

  abstract void start(long pc, long budget);

  abstract long saveToNewContext();

  abstract void freeContext(long context);

  abstract void destroy();

  /** Ends the current run. May be called from any thread. */
  public abstract void stop();

  public abstract long read(int register);

  public abstract void write(int register, long value);

  public abstract byte[] readWide(int register, int size);

  public abstract void writeWide(int register, byte[] value);

  /**
   * Reads register {@code ids[slot]} into {@code values[slot]}, and other slots among {@code
   * missing} if that costs nothing more. Returns the mask of the slots read.
   */
  public abstract long readSlots(int[] ids, long[] values, int slot, long missing);

  /** Writes {@code values[slot]} to register {@code ids[slot]} for each slot in a mask. */
  public abstract void writeSlots(int[] ids, long[] values, long slots);

  public abstract void restoreContext(long context);

  /** Discards the translated code of a range, which must lie within one {@link #map}. */
  public abstract void dropTranslations(long start, long end);

  /** Reports the blocks of code translated from now on. */
  public abstract void onBlock(BlockListener listener);
}
