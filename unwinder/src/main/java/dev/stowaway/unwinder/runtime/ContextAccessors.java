package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.isa.Arm;
import dev.stowaway.unwinder.frames.FrameCursor;
import java.util.OptionalInt;
import java.util.function.Consumer;

/**
 * The accessors of an {@code _Unwind_Context}, their first argument (Itanium C++ ABI, exception
 * handling, section 1.5, and the additions of libgcc).
 */
final class ContextAccessors {
  private static final int UVRSC_CORE = 0;
  private static final int UVRSD_UINT32 = 0;
  private static final int UVRSR_OK = 0;
  private static final int UVRSR_NOT_IMPLEMENTED = 1;

  private ContextAccessors() {}

  static void getIp(Call call) {
    call.frame.returnValue(context(call).resumeAddress());
  }

  static void getIpInfo(Call call) {
    FrameCursor frame = context(call);
    call.port.store(call.argument(1), Integer.BYTES, frame.isInterrupted() ? 1 : 0);
    call.frame.returnValue(frame.resumeAddress());
  }

  /** Despite the name, libgcc and libunwind both give the callee's CFA: this frame's SP. */
  static void getCfa(Call call) {
    call.frame.returnValue(context(call).stackPointer());
  }

  static void getGr(Call call) {
    call.frame.returnValue(context(call).register((int) call.argument(1)));
  }

  static void getRegionStart(Call call) {
    FrameCursor frame = context(call);
    call.frame.returnValue(frame.isDescribed() ? frame.description().function().start() : 0);
  }

  static void getLanguageSpecificData(Call call) {
    FrameCursor frame = context(call);
    call.frame.returnValue(
        frame.isDescribed()
            ? frame
                .description()
                .lsda()
                .map(lsda -> lsda.resolve(call.guest.memory(), call.port.wordSize()))
                .orElse(0L)
            : 0);
  }

  /** The text and data bases, which no table on these targets is relative to. */
  static void getBase(Call call) {
    call.frame.returnValue(0);
  }

  static void setIp(Call call) {
    change(call, frame -> frame.setResumeAddress(call.argument(1)));
  }

  static void setGr(Call call) {
    change(call, frame -> frame.setRegister((int) call.argument(1), call.argument(2)));
  }

  /** EHABI's {@code _Unwind_VRS_Get(context, class, register, representation, value)}. */
  static void getVirtualRegister(Call call) {
    OptionalInt wanted = virtualRegister(call);
    if (wanted.isPresent()) {
      FrameCursor frame = context(call);
      int register = wanted.getAsInt();
      long value = register == Arm.PC ? frame.resumeAddress() : frame.register(register);
      call.guest.memory().write(call.argument(4), Integer.BYTES, value);
    }
    call.frame.returnValue(wanted.isPresent() ? UVRSR_OK : UVRSR_NOT_IMPLEMENTED);
  }

  /** EHABI's {@code _Unwind_VRS_Set}, with the same arguments. */
  static void setVirtualRegister(Call call) {
    OptionalInt wanted = virtualRegister(call);
    if (wanted.isPresent()) {
      FrameCursor frame = context(call);
      int register = wanted.getAsInt();
      long value = call.guest.memory().read(call.argument(4), Integer.BYTES);
      if (register == Arm.PC) {
        frame.setResumeAddress(value);
      } else {
        frame.setRegister(register, value);
      }
      frame.save(call.guest.memory(), call.argument(0));
    }
    call.frame.returnValue(wanted.isPresent() ? UVRSR_OK : UVRSR_NOT_IMPLEMENTED);
  }

  /** As in libgcc, only the core registers can be reached. */
  private static OptionalInt virtualRegister(Call call) {
    boolean core = call.argument(1) == UVRSC_CORE && call.argument(3) == UVRSD_UINT32;
    return core && call.argument(2) <= Arm.PC
        ? OptionalInt.of((int) call.argument(2))
        : OptionalInt.empty();
  }

  private static void change(Call call, Consumer<FrameCursor> change) {
    FrameCursor frame = context(call);
    change.accept(frame);
    frame.save(call.guest.memory(), call.argument(0));
    call.frame.returnVoid();
  }

  private static FrameCursor context(Call call) {
    return call.frameIn(call.argument(0));
  }
}
