package dev.stowaway.unwinder.runtime;

import dev.stowaway.unwinder.frames.FrameCursor;
import java.util.function.Consumer;

/**
 * The accessors of an {@code _Unwind_Context}, their first argument (Itanium C++ ABI, exception
 * handling, section 1.5, and the additions of libgcc).
 */
final class ContextAccessors {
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
