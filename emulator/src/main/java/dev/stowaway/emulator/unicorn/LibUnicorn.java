package dev.stowaway.emulator.unicorn;

import com.sun.jna.Callback;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import dev.stowaway.abi.StowawayException;
import org.jspecify.annotations.Nullable;

/** The system's Unicorn 2 library, as {@code unicorn.h} declares it. Pointers are longs. */
final class LibUnicorn {
  /** {@code uc_cb_insn_cpuid_t}. Returns 1 if it has answered in the core's place. */
  public interface CpuidCallback extends Callback {
    int invoke(long uc, long user);
  }

  /** {@code uc_cb_hookcode_t}, for instructions and for blocks. */
  public interface CodeCallback extends Callback {
    void invoke(long uc, long address, int size, long user);
  }

  /** {@code uc_cb_tlbevent_t}. Returns 1 once it has set the entry's address and protection. */
  public interface TlbCallback extends Callback {
    int invoke(long uc, long page, int type, long entry, long user);
  }

  private static @Nullable NativeLibrary loaded;

  private LibUnicorn() {}

  static synchronized NativeLibrary load() {
    if (loaded != null) {
      return loaded;
    }
    try {
      String name = Platform.isMac() ? "libunicorn.2.dylib" : "libunicorn.so.2";
      var library = NativeLibraries.open(name);
      Native.register(LibUnicorn.class, library);
      loaded = library;
      return library;
    } catch (UnsatisfiedLinkError e) {
      throw new StowawayException(
          "x86-64 programs need the Unicorn 2 library; install it with"
              + " `sudo apt-get install libunicorn2`",
          e);
    }
  }

  static native int uc_open(int architecture, int mode, long[] result);

  static native int uc_close(long uc);

  static native int uc_ctl(long uc, int control, long first, long second);

  static native int uc_emu_stop(long uc);

  static native int uc_reg_read(long uc, int register, long value);

  static native int uc_reg_write(long uc, int register, long value);

  static native int uc_context_alloc(long uc, long result);

  static native int uc_context_free(long context);

  static native int uc_context_save(long uc, long context);

  static native int uc_context_restore(long uc, long context);

  static native int uc_hook_add(
      long uc, long result, int type, long callback, long user, long begin, long end, int insn);
}
