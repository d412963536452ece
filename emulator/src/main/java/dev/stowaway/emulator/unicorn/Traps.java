package dev.stowaway.emulator.unicorn;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import unicorn.UnicornConst;

/**
 * Stops the CPU at an interrupt or a system call, and keeps which it was. The hooks are the host's
 * own code, since a call into Java would cost more than the rest of the stop.
 */
final class Traps {
  static final int NONE = -1;
  static final int SYSCALL_INSTRUCTION = -2;

  /** A {@code uc_cb_hookintr_t}: {@code user->trap = number; user->uc_emu_stop(uc)}. */
  static final HostCode ON_INTERRUPT =
      new HostCode(
          """
          8932    mov %esi, (%rdx)
          ff6208  jmp *8(%rdx)
          """,
          """
          410000b9  str w1, [x2]
          500440f9  ldr x16, [x2, 8]
          00021fd6  br x16
          """);

  /** A {@code uc_cb_insn_syscall_t} that does the same with {@link #SYSCALL_INSTRUCTION}. */
  static final HostCode ON_SYSCALL =
      new HostCode(
          """
          c706feffffff  movl $-2, (%rsi)
          ff6608        jmp *8(%rsi)
          """,
          """
          29008012  mov w9, -2
          290000b9  str w9, [x1]
          300440f9  ldr x16, [x1, 8]
          00021fd6  br x16
          """);

  private static final long INTERRUPT_HOOK = HostMemory.mapCode(ON_INTERRUPT.bytes());
  private static final long SYSCALL_HOOK = HostMemory.mapCode(ON_SYSCALL.bytes());

  private final Engine engine;
  private final Memory memory = new Memory(2 * Long.BYTES);
  private final ByteBuffer user = HostMemory.view(Pointer.nativeValue(memory), memory.size());

  Traps(Engine engine) {
    this.engine = engine;
    user.putInt(0, NONE);
    user.putLong(Long.BYTES, JffiFunction.in(engine.library, "uc_emu_stop").address());
    hook(UnicornConst.UC_HOOK_INTR, INTERRUPT_HOOK, 0);
  }

  void stopAtSystemCall(int instruction) {
    hook(UnicornConst.UC_HOOK_INSN, SYSCALL_HOOK, instruction);
  }

  /** The number of the interrupt that ended the last run, or one of the two constants. */
  int take() {
    int trap = user.getInt(0);
    user.putInt(0, NONE);
    return trap;
  }

  void release() {
    memory.close();
  }

  private void hook(int type, long function, int instruction) {
    long address = Pointer.nativeValue(memory);
    Engine.require(
        engine.call(
            "uc_hook_add", engine.uc, new long[1], type, function, address, 1L, 0L, instruction));
  }
}
