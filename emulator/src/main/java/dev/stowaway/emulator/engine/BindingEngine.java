package dev.stowaway.emulator.engine;

import com.github.unidbg.arm.backend.unicorn.BlockHook;
import com.github.unidbg.arm.backend.unicorn.CodeHook;
import com.github.unidbg.arm.backend.unicorn.EventMemHook;
import com.github.unidbg.arm.backend.unicorn.InterruptHook;
import com.github.unidbg.arm.backend.unicorn.Unicorn;
import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import dev.stowaway.abi.StowawayException;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import unicorn.UnicornConst;
import unicorn.UnicornException;

/** The ARM cores, through the Unicorn Java binding, which carries its own native library. */
public class BindingEngine extends Engine {
  private static final String RELEASE = "unidbg-unicorn2-0.9.8";

  /** Where this release's native handle keeps its {@code uc_engine *}. */
  private static final long ENGINE_POINTER_OFFSET = 0x48;

  /** QEMU's ARM cores divide memory as finely as the oldest ARM does. */
  private static final int TLB_PAGE_SIZE = 1024;

  private static @Nullable NativeLibrary loaded;

  private final NativeLibrary library = load();

  /** The binding lacks {@code uc_mem_map_ptr}, but its library exports it. */
  private final Function mapPointer = library.getFunction("uc_mem_map_ptr");

  private final int architecture;
  private final Unicorn unicorn;
  private final long uc;

  public BindingEngine(int architecture, int mode) {
    this.architecture = architecture;
    unicorn = new Unicorn(architecture, mode);
    uc = enginePointer(unicorn);
    InterruptHook interrupt = (u, number, user) -> interrupted(Exit.INTERRUPT, number);
    unicorn.hook_add_new(interrupt, null);
    refuse(Exit.BAD_FETCH, UnicornConst.UC_HOOK_MEM_FETCH_INVALID);
    refuse(
        Exit.BAD_ACCESS,
        UnicornConst.UC_HOOK_MEM_READ_INVALID | UnicornConst.UC_HOOK_MEM_WRITE_INVALID);
  }

  private static synchronized NativeLibrary load() {
    if (loaded == null) {
      String host = (Platform.isMac() ? "osx" : "linux") + (Platform.isARM() ? "_arm64" : "_64");
      Path library =
          NativeFiles.unpack("natives/" + host, System.mapLibraryName("unicorn"), RELEASE);
      try {
        // By path: by name, the system's library of the same name would be found first.
        System.load(library.toString());
        loaded = NativeFiles.open(library.toString());
      } catch (UnsatisfiedLinkError e) {
        throw new StowawayException(
            "cannot load " + library + "; delete it, or set XDG_CACHE_HOME to another folder", e);
      }
    }
    return loaded;
  }

  private static long enginePointer(Unicorn unicorn) {
    try {
      Field handle = Unicorn.class.getDeclaredField("nativeHandle");
      handle.setAccessible(true);
      return new Pointer(handle.getLong(unicorn)).getLong(ENGINE_POINTER_OFFSET);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("the Unicorn binding is not " + RELEASE, e);
    }
  }

  private void refuse(Exit reason, int hookTypes) {
    EventMemHook hook = (u, address, size, value, user) -> faulted(reason, address);
    unicorn.hook_add_new(hook, hookTypes, null);
  }

  @Override
  void start(long pc, long budget) {
    try {
      unicorn.emu_start(pc, NO_END, 0, budget);
    } catch (UnicornException e) {
      // Every other error has been through a hook, whose reason stands.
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
  long allocateContext() {
    return unicorn.context_alloc();
  }

  @Override
  void freeContext(long context) {
    Unicorn.free(context);
  }

  @Override
  public void saveContext(long context) {
    unicorn.context_save(context);
  }

  @Override
  public void restoreContext(long context) {
    unicorn.context_restore(context);
  }

  @Override
  public void map(long address, long size, int protection, long hostAddress) {
    int error = mapPointer.invokeInt(new Object[] {uc, address, size, protection, hostAddress});
    if (error != UnicornConst.UC_ERR_OK) {
      throw new IllegalStateException("uc_mem_map_ptr failed with error " + error);
    }
  }

  @Override
  void mapIfFree(long address, long size) {
    try {
      unicorn.mem_map(address, size, UnicornConst.UC_PROT_ALL);
    } catch (UnicornException taken) {
      // The page is there, with another protection.
    }
  }

  @Override
  public void protect(long address, long size, int protection) {
    unicorn.mem_protect(address, size, protection);
  }

  @Override
  public void unmap(long address, long size) {
    unicorn.mem_unmap(address, size);
  }

  @Override
  public void dropTranslations(long start, long end) {
    unicorn.removeJitCodeCache(start, end);
  }

  @Override
  void hookInstruction(long address) {
    CodeHook hook = (u, at, size, user) -> reachedWatch(at);
    unicorn.hook_add_new(hook, address, address, null);
  }

  @Override
  public void onBlock(BlockListener listener) {
    BlockHook hook = (u, address, size, user) -> listener.enter(address, size);
    unicorn.hook_add_new(hook, 1, 0, null);
  }

  @Override
  LongConsumer storeTrapRemover() {
    String suffix = architecture == UnicornConst.UC_ARCH_ARM ? "arm" : "aarch64";
    LongConsumer remover = StoreTrap.remover(library, suffix, uc);
    return page -> {
      for (int offset = 0; offset < PAGE_SIZE; offset += TLB_PAGE_SIZE) {
        remover.accept(page + offset);
      }
    };
  }

  @Override
  void destroy() {
    unicorn.closeAll();
  }
}
