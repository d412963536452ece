package dev.stowaway.unwinder.cxa;

import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.cxx.HeaderLayout.Part;
import dev.stowaway.abi.event.UnwindEvent.Release;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.call.Continuation;
import dev.stowaway.unwinder.cxa.CxxRuntime.Import;
import dev.stowaway.unwinder.record.ExceptionHeader;
import dev.stowaway.unwinder.record.Records;
import dev.stowaway.unwinder.unwind.ReasonCode;
import java.util.Objects;

/** Gives up a reference to an exception, destroys it if that was the last, and returns. */
public record Releasing(CallFrame frame, Records records, CxxRuntimes runtimes) {
  private static final int EXCEPTION = 0;

  void afterCatch(long exception) {
    ExceptionHeader header = records.header(exception);
    if (header.isCxx()) {
      dropReference(header);
    } else if (records.find(each -> records.exception(each) == exception) == 0) {
      // A foreign exception has no count, so the stack says whether a rethrow still needs it.
      deleteForeign(header);
    } else {
      frame.returnVoid();
    }
  }

  /** {@code _Unwind_DeleteException(exception)}. */
  public void deleteException() {
    ExceptionHeader header = records.header(frame.argument(0));
    if (!header.isCxx()) {
      deleteForeign(header);
      return;
    }
    // Another language's handler has taken it, and this is all that it says to end the catch.
    long record = records.restore(records.inFlight(header.address()));
    if (record != 0) {
      records.free(record);
    }
    dropReference(header);
  }

  private void deleteForeign(ExceptionHeader header) {
    report(header);
    long cleanup = header.get(Part.CLEANUP);
    if (cleanup == 0) {
      frame.returnVoid();
    } else {
      frame.tailCall(cleanup, ReasonCode.FOREIGN_EXCEPTION_CAUGHT, header.address());
    }
  }

  private void dropReference(ExceptionHeader header) {
    if (header.addReferences(-1) != 0) {
      frame.returnVoid();
      return;
    }
    report(header);
    long destructor = header.get(Part.DESTRUCTOR);
    if (destructor == 0) {
      deallocate(header);
      return;
    }
    Continuation then =
        Objects.requireNonNull(header.library()).destructorMayThrow()
            ? Continuation.DESTROYED
            : Continuation.DESTROYED_NOEXCEPT;
    frame.push(then);
    frame.setLocal(EXCEPTION, header.address());
    frame.call(destructor, then, header.addressOf(Part.OBJECT));
  }

  public void destroyed() {
    deallocate(records.header(frame.local(EXCEPTION)));
  }

  private void deallocate(ExceptionHeader header) {
    CxxRuntime owner = runtimes.ownerOf(header);
    // libc++abi inlines __cxa_free_exception, so --gc-sections may drop it.
    if (owner.library() == CxxLibrary.LIBCXXABI && owner.find(Import.FREE_EXCEPTION) == 0) {
      frame.tailCall(owner.require(Import.FREE_WITH_FALLBACK), header.addressOf(Part.ALLOCATION));
    } else {
      frame.tailCall(owner.require(Import.FREE_EXCEPTION), header.addressOf(Part.OBJECT));
    }
  }

  private void report(ExceptionHeader header) {
    if (records.listening()) {
      records.report(new Release(header.address(), frame.site()));
    }
  }
}
