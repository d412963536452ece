package dev.stowaway.emulator.unicorn;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import unicorn.UnicornConst;

/**
 * Adds up the sizes of the basic blocks that an engine runs. Its hook is a few instructions of the
 * host's: a hook in Java, or Unicorn's own count of instructions, slows a guest several times over.
 */
public final class CodeCounter {
  /** A {@code uc_cb_hookcode_t} that does {@code *(uint64_t *) user += size}. */
  static final HostCode ADD =
      new HostCode(
          """
          89d2    mov %edx, %edx
          480111  add %rdx, (%rcx)
          c3      ret
          """,
          """
          640040f9  ldr x4, [x3]
          8440228b  add x4, x4, w2, uxtw
          640000f9  str x4, [x3]
          c0035fd6  ret
          """);

  private static final long HOOK = HostMemory.mapCode(ADD.bytes());

  private final Memory total = new Memory(Long.BYTES);

  /** Counts the code that is translated from now on. The counter must outlive the engine. */
  public CodeCounter(Engine engine) {
    total.clear();
    long user = Pointer.nativeValue(total);
    int type = UnicornConst.UC_HOOK_BLOCK;
    Engine.require(engine.call("uc_hook_add", engine.uc, new long[1], type, HOOK, user, 1L, 0L));
  }

  /** The bytes of code that have run since the last call. */
  public long take() {
    long bytes = total.getLong(0);
    total.setLong(0, 0);
    return bytes;
  }
}
