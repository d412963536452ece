package dev.stowaway.emulator.engine;

import java.util.HashSet;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One instance of Unicorn. Hooks only note why the CPU must stop, so all real work happens outside
 * {@code emu_start}. Register ids are Unicorn's. Only {@link #stop} may be called during a run.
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
    /** The next instruction is one given to {@link #watch}. */
    WATCHED
  }

  /** Told of each basic block as it begins. */
  @FunctionalInterface
  public interface BlockListener {
    void enter(long address, int size);
  }

  /** Unicorn reads this as "no end address", and then invalidates nothing after a run. */
  static final long NO_END = 0;

  static final int PAGE_SIZE = 4096;

  private static final long NOWHERE = -1;

  private final Set<Long> contexts = new HashSet<>();
  private final Set<Long> keptContexts = new HashSet<>();

  /** A hook outlives its watch, and serves again. */
  private final Set<Long> hooked = new HashSet<>();

  private final Set<Long> watched = new HashSet<>();
  private @Nullable Runnable badAccessListener;
  private @Nullable LongConsumer removeStoreTrap;
  private Exit exit = Exit.PAUSED;
  private long detail;
  private long passOver = NOWHERE;

  /** Runs at most {@code budget} instructions, or with no limit if that is 0. */
  public final Exit run(long pc, long budget) {
    exit = Exit.PAUSED;
    start(pc, budget);
    return exit;
  }

  /** The number of the last interrupt, or the address of the last bad access or fetch. */
  public final long detail() {
    return detail;
  }

  /** Lets the watched instruction at which the CPU stopped run, once. */
  public final void passOver(long address) {
    passOver = address;
  }

  /** The listener runs in mid-instruction, before a failed load spoils its target register. */
  public final void onBadAccess(Runnable listener) {
    badAccessListener = listener;
  }

  /** Room for all of a CPU's state. */
  public final long newContext() {
    long context = allocateContext();
    contexts.add(context);
    return context;
  }

  public final void releaseContext(long context) {
    contexts.remove(context);
    freeContext(context);
  }

  /** Lets a context outlive {@link #forgetRun}. */
  public final void keepContext(long context) {
    contexts.remove(context);
    keptContexts.add(context);
  }

  /**
   * Stops before the instruction at an address.
   *
   * @return whether that takes a new hook, which reaches only code translated from now on
   */
  public final boolean watch(long address) {
    watched.add(address);
    boolean isNew = hooked.add(address);
    if (isNew) {
      hookInstruction(address);
    }
    return isNew;
  }

  /** Speeds up stores to pages that are in use, and that are writable and not executable. */
  public final void trustStores(long start, long end) {
    if (removeStoreTrap == null) {
      removeStoreTrap = storeTrapRemover();
    }
    for (long page = start & -PAGE_SIZE; page < end; page += PAGE_SIZE) {
      removeStoreTrap.accept(page);
    }
  }

  /** Drops the watches and the contexts of a run that is over. */
  public final void forgetRun() {
    contexts.forEach(this::freeContext);
    contexts.clear();
    watched.clear();
    passOver = NOWHERE;
  }

  @Override
  public final void close() {
    forgetRun();
    keptContexts.forEach(this::freeContext);
    keptContexts.clear();
    destroy();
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
   * Notes a bad access or fetch, and returns whether the hook is to call it handled. A refused
   * access leaves the PC at whichever block last set it. So when no listener will save the state,
   * and the guest is about to die, the access is given a page and the run is stopped instead. That
   * puts the PC at the start of the right block.
   */
  final boolean faulted(Exit reason, long address) {
    exitWith(reason, address);
    boolean stopInstead = reason == Exit.BAD_ACCESS && badAccessListener == null;
    if (stopInstead) {
      mapIfFree(address & -PAGE_SIZE, PAGE_SIZE);
      stop();
    }
    return stopInstead;
  }

  final void interrupted(Exit reason, int number) {
    exitWith(reason, number);
    stop();
  }

  final void reachedWatch(long address) {
    if (address == passOver) {
      passOver = NOWHERE;
    } else if (watched.contains(address)) {
      interrupted(Exit.WATCHED, 0);
    }
  }

  abstract void start(long pc, long budget);

  abstract void mapIfFree(long address, long size);

  abstract void hookInstruction(long address);

  abstract long allocateContext();

  abstract void freeContext(long context);

  abstract LongConsumer storeTrapRemover();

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

  public abstract void saveContext(long context);

  public abstract void restoreContext(long context);

  /** Shows host memory to the guest. */
  public abstract void map(long address, long size, int protection, long hostAddress);

  public abstract void unmap(long address, long size);

  /** Changes the protection of just what one {@link #map} has mapped. */
  public abstract void protect(long address, long size, int protection);

  /** Forgets the translated code of a range, which must lie within one {@link #map}. */
  public abstract void dropTranslations(long start, long end);

  /** Reports the blocks of code translated from now on. */
  public abstract void onBlock(BlockListener listener);
}
