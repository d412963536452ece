package dev.stowaway.emulator.unicorn;

import com.sun.jna.CallbackReference;
import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.util.function.LongConsumer;
import unicorn.UnicornConst;

/**
 * Numbers the instructions that an engine begins, and calls a listener before chosen ones. The
 * counting and choosing are a few instructions of the host's, as in {@link CodeCounter}.
 */
public final class InstructionHook {
  // The fields of the hook's user data.
  private static final int COUNT = 0;
  private static final int LIMIT = 8;
  private static final int CALLBACK = 16;
  private static final int MARKS = 24;
  private static final int MARK_COUNT = 1 << Short.SIZE;

  /**
   * A {@code uc_cb_hookcode_t} that does {@code if (++count >= limit || marks[(uint16_t) address])
   * callback(uc, address, size, user)}.
   */
  static final HostCode COUNT_AND_CHOOSE =
      new HostCode(
          """
          48ff01      incq (%rcx)
          488b01      mov (%rcx), %rax
          483b4108    cmp 8(%rcx), %rax
          7d0b        jge 1f
          0fb7c6      movzwl %si, %eax
          807c011800  cmpb $0, 24(%rcx,%rax)
          7501        jne 1f
          c3          ret
          ff6110      1: jmp *16(%rcx)
          """,
          """
          641440a9  ldp x4, x5, [x3]
          84040091  add x4, x4, 1
          640000f9  str x4, [x3]
          9f0005eb  cmp x4, x5
          aa000054  b.ge 1f
          6420218b  add x4, x3, w1, uxth
          84604039  ldrb w4, [x4, 24]
          44000035  cbnz w4, 1f
          c0035fd6  ret
          700840f9  1: ldr x16, [x3, 16]
          00021fd6  br x16
          """);

  private static final long HOOK = HostMemory.mapCode(COUNT_AND_CHOOSE.bytes());

  private final Memory data = new Memory(MARKS + MARK_COUNT);
  private final LibUnicorn.CodeCallback callback;
  private boolean suspended;

  /** Code hooks must be enabled, and the hook must outlive the engine. */
  public InstructionHook(Engine engine, LongConsumer listener) {
    GuestHooks hooks = engine.hooks();
    callback =
        (uc, address, size, user) -> {
          if (!suspended) {
            hooks.tellBefore(address, () -> listener.accept(address));
          }
        };
    data.clear();
    data.setPointer(CALLBACK, CallbackReference.getFunctionPointer(callback));
    long user = Pointer.nativeValue(data);
    int type = UnicornConst.UC_HOOK_CODE;
    Engine.require(engine.call("uc_hook_add", engine.uc, new long[1], type, HOOK, user, 1L, 0L));
    hooks.moveBreaksLast();
  }

  /** The number of the instruction that is about to run, or that ran last. */
  public long count() {
    return data.getLong(COUNT);
  }

  public void addToCount(long difference) {
    data.setLong(COUNT, count() + difference);
  }

  /** Calls the listener before each instruction from a number on. Any thread may ask. */
  public void callFrom(long number) {
    data.setLong(LIMIT, number);
  }

  /** Also calls it at an address, and at others with the same low 16 bits. */
  public void callAt(long address) {
    data.setByte(MARKS + (address & (MARK_COUNT - 1)), (byte) 1);
  }

  public void clearAddresses() {
    data.setMemory(MARKS, MARK_COUNT, (byte) 0);
  }

  /** Runs code of the machine's own, which is neither counted nor reported. */
  public void without(Runnable routine) {
    long count = count();
    suspended = true;
    routine.run();
    suspended = false;
    data.setLong(COUNT, count);
  }
}
