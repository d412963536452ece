package dev.stowaway.unwinder.unwind;

import dev.stowaway.abi.frame.EncodedPointer;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.call.Walks;
import dev.stowaway.unwinder.frames.FrameCursor;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The accessors of an {@code _Unwind_Context}, their first argument (Itanium C++ ABI, exception
 * handling, section 1.5, and the additions of libgcc).
 */
public record ContextAccessors(CallFrame frame, Walks walks) {
  public void getIp() {
    frame.returnValue(context().resumeAddress());
  }

  public void getIpInfo() {
    FrameCursor at = context();
    frame.memory().write(frame.argument(1), Integer.BYTES, at.isInterrupted() ? 1 : 0);
    frame.returnValue(at.resumeAddress());
  }

  /** Despite the name, libgcc and libunwind both give the callee's CFA: this frame's SP. */
  public void getCfa() {
    frame.returnValue(context().stackPointer());
  }

  public void getGr() {
    frame.returnValue(context().register((int) frame.argument(1)));
  }

  public void getRegionStart() {
    FrameCursor at = context();
    frame.returnValue(at.isDescribed() ? at.description().function().start() : 0);
  }

  public void getLanguageSpecificData() {
    FrameCursor at = context();
    Optional<EncodedPointer> lsda = at.isDescribed() ? at.description().lsda() : Optional.empty();
    frame.returnValue(
        lsda.map(pointer -> pointer.resolve(frame.memory(), frame.isa().wordSize())).orElse(0L));
  }

  /** The text and data bases, which no table on these targets is relative to. */
  public void getBase() {
    frame.returnValue(0);
  }

  public void setIp() {
    change(at -> at.setResumeAddress(frame.argument(1)));
  }

  public void setGr() {
    change(at -> at.setRegister((int) frame.argument(1), frame.argument(2)));
  }

  private void change(Consumer<FrameCursor> change) {
    FrameCursor at = context();
    change.accept(at);
    at.save(frame.memory(), frame.argument(0));
    frame.returnVoid();
  }

  private FrameCursor context() {
    return walks.frameIn(frame.argument(0));
  }
}
