package dev.stowaway.emulator.unicorn;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.Pointer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import unicorn.UnicornConst;

/**
 * Tells listeners of the guest's loads and stores on some pages, before each happens. Unlike our
 * other hooks these do their work inside {@code emu_start}, since the access cannot wait.
 */
public final class AccessHooks {
  /** It runs in mid-instruction, so it may read registers but must not write them. */
  @FunctionalInterface
  public interface Listener {
    /** The value is that of a store, and is empty for a load. */
    void before(long address, int size, OptionalLong stored);
  }

  /** {@code uc_cb_hookmem_t}. */
  public interface AccessCallback extends Callback {
    void invoke(long uc, int type, long address, int size, long value, long user);
  }

  private final Engine engine;
  private final AccessCallback callback =
      (uc, type, address, size, value, user) -> tell(type, address, size, value);

  /** Hooks are never removed, so later runs reuse them. */
  private final Set<Long> hookedPages = new HashSet<>();

  private final Map<Long, Listener> listeners = new HashMap<>();
  private @Nullable RuntimeException failure;

  AccessHooks(Engine engine) {
    this.engine = engine;
  }

  /** Listens on a page until the run is over. Returns true if all code must be translated again. */
  public boolean listen(long page, Listener listener) {
    listeners.put(page, listener);
    boolean isNew = hookedPages.add(page);
    if (isNew) {
      int types = UnicornConst.UC_HOOK_MEM_READ | UnicornConst.UC_HOOK_MEM_WRITE;
      long function = Pointer.nativeValue(CallbackReference.getFunctionPointer(callback));
      long last = page + Engine.PAGE_SIZE - 1;
      Engine.require(
          engine.call("uc_hook_add", engine.uc, new long[1], types, function, 0L, page, last));
    }
    return isNew;
  }

  private void tell(int type, long address, int size, long value) {
    Listener listener = listeners.get(address & -Engine.PAGE_SIZE);
    try {
      if (listener != null && failure == null) {
        boolean stores = type == UnicornConst.UC_MEM_WRITE;
        listener.before(address, size, stores ? OptionalLong.of(value) : OptionalLong.empty());
      }
    } catch (RuntimeException e) {
      // An exception cannot pass through Unicorn's own frames.
      failure = e;
      engine.stop();
    }
  }

  /** Throws what a listener has thrown during the last run. */
  void rethrow() {
    RuntimeException thrown = failure;
    failure = null;
    if (thrown != null) {
      throw thrown;
    }
  }

  void clear() {
    listeners.clear();
  }
}
