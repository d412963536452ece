package dev.stowaway.unwinder.unwind;

import dev.stowaway.abi.isa.Arm;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.call.Walks;
import dev.stowaway.unwinder.frames.FrameCursor;
import java.util.function.BiConsumer;

/** EHABI's accessors of a context. As in libgcc, only the core registers can be reached. */
public record VirtualRegisterSet(CallFrame frame, Walks walks) {
  private static final int UVRSC_CORE = 0;
  private static final int UVRSD_UINT32 = 0;
  private static final int UVRSR_OK = 0;
  private static final int UVRSR_NOT_IMPLEMENTED = 1;

  /** {@code _Unwind_VRS_Get(context, class, register, representation, value)}. */
  public void get() {
    access(
        (at, register) -> {
          long value = register == Arm.PC ? at.resumeAddress() : at.register(register);
          frame.memory().write(frame.argument(4), Integer.BYTES, value);
        });
  }

  /** {@code _Unwind_VRS_Set}, with the same arguments. */
  public void set() {
    access(
        (at, register) -> {
          long value = frame.memory().read(frame.argument(4), Integer.BYTES);
          if (register == Arm.PC) {
            at.setResumeAddress(value);
          } else {
            at.setRegister(register, value);
          }
          at.save(frame.memory(), frame.argument(0));
        });
  }

  /**
   * {@code __gnu_unwind_frame(exception, context)}, which a personality routine calls just before
   * it says to go on. The unwinder then leaves the frame by the same instructions.
   */
  public void unwindFrame() {
    walks.frameIn(frame.argument(1));
    frame.returnValue(ReasonCode.NO_REASON);
  }

  private void access(BiConsumer<FrameCursor, Integer> access) {
    boolean core =
        frame.argument(1) == UVRSC_CORE
            && frame.argument(3) == UVRSD_UINT32
            && frame.argument(2) <= Arm.PC;
    if (core) {
      access.accept(walks.frameIn(frame.argument(0)), (int) frame.argument(2));
    }
    frame.returnValue(core ? UVRSR_OK : UVRSR_NOT_IMPLEMENTED);
  }
}
