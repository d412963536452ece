package dev.stowaway.emulator.unicorn;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.Pointer;
import dev.stowaway.abi.AddressRange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import unicorn.UnicornConst;

/**
 * Hooks on the guest's instructions and on its accesses to memory. A listener runs inside {@code
 * emu_start}, so it neither stops the CPU nor disturbs the count of a budget. It may read
 * registers, but must not write them.
 *
 * <p>With two code hooks or more, Unicorn's translated code consults the list of hooks at every
 * instruction (gen_uc_tracecode, in tcg-op.h). So code hooks can come and go with no new
 * translation, and each one that is in the list slows every instruction. A block hook costs only
 * the blocks that begin at its address (translator_loop, in translator.c), so listeners use those.
 */
public final class GuestHooks {
  /** Is told of an access before it happens. */
  @FunctionalInterface
  public interface AccessListener {
    /** The value is that of a store, and is empty for a load. */
    void before(long address, int size, OptionalLong stored);
  }

  /** {@code uc_cb_hookmem_t}. */
  public interface AccessCallback extends Callback {
    void invoke(long uc, int type, long address, int size, long value, long user);
  }

  /**
   * How many block hooks with no present use are kept, since their addresses tend to come again.
   */
  private static final int MAX_IDLE = 256;

  private static final long NOWHERE = -1;

  private final Engine engine;
  private final LibUnicorn.CodeCallback codeCallback =
      (uc, at, size, user) -> beforeInstruction(at);
  private final LibUnicorn.CodeCallback blockCallback = (uc, at, size, user) -> beforeOwnBlock(at);
  private final LibUnicorn.CodeCallback everywhereCallback =
      (uc, at, size, user) -> stopIfAsked(at);
  private final AccessCallback accessCallback =
      (uc, type, address, size, value, user) ->
          beforeAccess((int) user, type, address, size, value);

  /** Unicorn's handles, by address. */
  private final Map<Long, Long> codeHooks = new HashMap<>();

  private final Map<Long, Long> blockHooks = new HashMap<>();
  private final List<Long> accessHooks = new ArrayList<>();
  private final List<AccessListener> accessListeners = new ArrayList<>();

  private final Map<Long, Runnable> listeners = new HashMap<>();
  private boolean codeEnabled;
  private boolean accessesEnabled;
  private boolean toldOfAllBlocks;
  private long stepOver = NOWHERE;
  private long stopAfter = NOWHERE;
  private long everywhereHook;
  private boolean heard;
  private @Nullable RuntimeException failure;

  GuestHooks(Engine engine) {
    this.engine = engine;
  }

  /** Prepares for hooks on code. Returns true if all code must be translated again for that. */
  public boolean enableCode() {
    boolean isNew = !codeEnabled;
    if (isNew) {
      codeEnabled = true;
      add(UnicornConst.UC_HOOK_CODE, codeCallback, 0, NOWHERE, NOWHERE);
    }
    return isNew;
  }

  /** The same for hooks on memory, of which one must exist when code is translated. */
  public boolean enableAccesses() {
    boolean isNew = !accessesEnabled;
    if (isNew) {
      accessesEnabled = true;
      int types = UnicornConst.UC_HOOK_MEM_READ | UnicornConst.UC_HOOK_MEM_WRITE;
      add(types, accessCallback, 0, NOWHERE, NOWHERE);
    }
    return isNew;
  }

  /** Stops the CPU each time before the instruction at an address. */
  public void breakAt(long address) {
    codeHooks.computeIfAbsent(
        address, at -> add(UnicornConst.UC_HOOK_CODE, codeCallback, 0, at, at));
  }

  /** Lets the instruction at which the CPU stopped run, once. */
  public void stepOver(long address) {
    stepOver = codeHooks.containsKey(address) ? address : NOWHERE;
  }

  /** That instruction has had its effect in some other way. */
  public void stepOverNothing() {
    stepOver = NOWHERE;
  }

  /**
   * Runs a listener each time that a block is about to run from an address. Returns true if the
   * code there must be translated again for that.
   */
  public boolean listenAt(long address, Runnable listener) {
    listeners.put(address, listener);
    boolean isNew = !blockHooks.containsKey(address);
    if (isNew) {
      blockHooks.put(address, add(UnicornConst.UC_HOOK_BLOCK, blockCallback, 0, address, address));
    }
    return isNew;
  }

  /** Leaves it to a hook on all blocks to call {@link #beforeBlock}, so that it comes first. */
  public void yieldToHookOnAllBlocks() {
    toldOfAllBlocks = true;
  }

  /** Tells the listener at an address, unless the CPU is about to stop there and come again. */
  public void beforeBlock(long address) {
    Runnable listener = listeners.get(address);
    if (listener != null) {
      tellBefore(address, listener);
    }
  }

  public boolean isListeningAt(long address) {
    return listeners.containsKey(address);
  }

  public void stopListeningAt(long address) {
    listeners.remove(address);
  }

  /** Listens to the stores in a range, and to its loads if wanted, until the run is over. */
  public void listenOn(AddressRange range, boolean loads, AccessListener listener) {
    int types = UnicornConst.UC_HOOK_MEM_WRITE | (loads ? UnicornConst.UC_HOOK_MEM_READ : 0);
    accessHooks.add(
        add(types, accessCallback, accessListeners.size(), range.start(), range.end() - 1));
    accessListeners.add(listener);
  }

  /** Lets a listener stop the CPU once the instruction at an address has run. */
  public void stopAfter(long address) {
    stopAfter = address;
    if (everywhereHook == 0) {
      // A range that ends before it begins stands for all addresses.
      everywhereHook = add(UnicornConst.UC_HOOK_CODE, everywhereCallback, 0, 1, 0);
    }
  }

  /** Unicorn calls hooks in the order of their making, and none after one that stops the CPU. */
  void moveBreaksLast() {
    codeHooks.replaceAll(
        (at, handle) -> {
          remove(handle);
          return add(UnicornConst.UC_HOOK_CODE, codeCallback, 0, at, at);
        });
  }

  /** Tells a listener of an instruction, unless the CPU is about to stop there and come again. */
  void tellBefore(long address, Runnable listener) {
    if (!isAskedToStop(address) && !breaksAt(address)) {
      tell(listener);
    }
  }

  /** Whether any listener ran in the last run of the CPU. */
  public boolean wereHeard() {
    return heard;
  }

  void beforeRun() {
    heard = false;
    if (blockHooks.size() > listeners.size() + MAX_IDLE) {
      dropIdleBlockHooks();
    }
  }

  /** Throws what a listener has thrown, which could not pass through Unicorn's own frames. */
  void afterRun() {
    if (everywhereHook != 0) {
      remove(everywhereHook);
      everywhereHook = 0;
      stopAfter = NOWHERE;
    }
    RuntimeException thrown = failure;
    failure = null;
    if (thrown != null) {
      throw thrown;
    }
  }

  /** Forgets all that a program's run has asked for. */
  void clear() {
    codeHooks.values().forEach(this::remove);
    codeHooks.clear();
    listeners.clear();
    stepOver = NOWHERE;
    accessHooks.forEach(this::remove);
    accessHooks.clear();
    accessListeners.clear();
  }

  private void beforeInstruction(long address) {
    if (stopIfAsked(address)) {
      return;
    }
    if (breaksAt(address)) {
      engine.interrupted(Engine.Exit.WATCHED, 0);
    } else {
      stepOver = NOWHERE;
    }
  }

  private void beforeOwnBlock(long address) {
    if (!toldOfAllBlocks) {
      beforeBlock(address);
    }
  }

  private boolean breaksAt(long address) {
    return address != stepOver && codeHooks.containsKey(address);
  }

  private boolean isAskedToStop(long address) {
    return stopAfter != NOWHERE && address != stopAfter;
  }

  private boolean stopIfAsked(long address) {
    boolean asked = isAskedToStop(address);
    if (asked) {
      engine.interrupted(Engine.Exit.REQUESTED, 0);
    }
    return asked;
  }

  private void beforeAccess(int index, int type, long address, int size, long value) {
    OptionalLong stored =
        type == UnicornConst.UC_MEM_WRITE ? OptionalLong.of(value) : OptionalLong.empty();
    if (index < accessListeners.size()) {
      tell(() -> accessListeners.get(index).before(address, size, stored));
    }
  }

  private void tell(Runnable listener) {
    heard = true;
    try {
      if (failure == null) {
        listener.run();
      }
    } catch (RuntimeException e) {
      failure = e;
      engine.stop();
    }
  }

  private void dropIdleBlockHooks() {
    for (long address : List.copyOf(blockHooks.keySet())) {
      if (!listeners.containsKey(address)) {
        remove(Objects.requireNonNull(blockHooks.remove(address)));
      }
    }
  }

  private long add(int type, Callback callback, long user, long first, long last) {
    long[] handle = new long[1];
    long function = Pointer.nativeValue(CallbackReference.getFunctionPointer(callback));
    Engine.require(
        engine.call("uc_hook_add", engine.uc, handle, type, function, user, first, last));
    return handle[0];
  }

  private void remove(long handle) {
    Engine.require(engine.call("uc_hook_del", engine.uc, handle));
  }
}
