package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.unwinder.runtime.Linkage.Import;

/** Gives up a reference to an exception, destroys it if that was the last, and returns. */
final class Release {
  private static final int EXCEPTION = 0;

  private Release() {}

  static void afterCatch(Call call, long exception) {
    ExceptionHeader header = call.header(exception);
    if (header.isCxx()) {
      dropReference(call, header);
    } else if (call.records.find(each -> call.records.exception(each) == exception) == 0) {
      // A foreign exception has no count, so the stack says whether a rethrow still needs it.
      deleteForeign(call, header);
    } else {
      call.frame.returnVoid();
    }
  }

  /** {@code _Unwind_DeleteException(exception)}. */
  static void deleteException(Call call) {
    ExceptionHeader header = call.header(call.argument(0));
    if (header.isCxx()) {
      dropReference(call, header);
    } else {
      deleteForeign(call, header);
    }
  }

  private static void deleteForeign(Call call, ExceptionHeader header) {
    report(call, header);
    long cleanup = header.cleanupFunction();
    if (cleanup == 0) {
      call.frame.returnVoid();
    } else {
      call.frame.tailCall(cleanup, ReasonCode.FOREIGN_EXCEPTION_CAUGHT, header.address());
    }
  }

  private static void dropReference(Call call, ExceptionHeader header) {
    if (header.addReferences(-1) != 0) {
      call.frame.returnVoid();
      return;
    }
    report(call, header);
    long destructor = header.destructor();
    if (destructor == 0) {
      deallocate(call, header);
      return;
    }
    Continuation then =
        call.linkage.library().destructorMayThrow()
            ? Continuation.DESTROYED
            : Continuation.DESTROYED_NOEXCEPT;
    call.frame.push(then);
    call.frame.setLocal(EXCEPTION, header.address());
    call.frame.call(destructor, then, header.object());
  }

  static void destroyed(Call call) {
    deallocate(call, call.header(call.frame.local(EXCEPTION)));
  }

  private static void deallocate(Call call, ExceptionHeader header) {
    long freeException = call.linkage.find(Import.FREE_EXCEPTION);
    if (freeException != 0) {
      call.frame.tailCall(freeException, header.object());
    } else {
      // libc++abi inlines that function, so --gc-sections may drop it.
      long block = header.address() + header.layout().allocation();
      call.frame.tailCall(call.linkage.require(Import.FREE), block);
    }
  }

  private static void report(Call call, ExceptionHeader header) {
    if (call.listening()) {
      call.report(new UnwindEvent.Release(header.address(), call.frame.site()));
    }
  }
}
