package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.isa.CortexMException;
import dev.stowaway.abi.isa.Isa;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Tells the base of a stack from a frame that only lacks an unwind entry. DWARF can mark a base,
 * but EHABI says "cantunwind" of both, and fiber libraries often say nothing.
 */
public record StackBase(UnwindTables tables) {
  /** Where glibc, newlib and the usual start-up files begin a program or a thread. */
  private static final Set<String> FUNCTIONS =
      Set.of(
          "_start",
          "_mainCRTStartup",
          "Reset_Handler",
          "start_thread",
          "thread_start",
          "clone",
          "__clone",
          "clone3",
          "__clone3");

  /** Whether an object is glibc's shared library, or a program that contains glibc. */
  public static boolean isCLibrary(LoadedObject object) {
    return object.symbol("__libc_start_main").isPresent();
  }

  /** Whether a frame is known for a base by its place alone. */
  boolean isAt(long pc, long resume) {
    return (tables.isa == Isa.CORTEX_M && CortexMException.isReturn(resume))
        || isNamed(pc)
        || (tables.isExecutable(resume) && isNoReturnAddress(pc, resume));
  }

  /** makecontext, like an RTOS, fakes a return to a place that no call comes before. */
  private boolean isNoReturnAddress(long pc, long resume) {
    boolean interrupted = pc == tables.isa.instructionAddress(resume);
    return !interrupted
        && tables.analyzer().callBefore(resume).isEmpty()
        && (startsFunction(pc + 1) || tables.analyzer().exit(pc, resume).isEmpty());
  }

  /**
   * Whether a return to a function's first byte was put there by whoever made the stack. Otherwise
   * the function before it ends with a call that never returns.
   *
   * @param calleeResume where the frame that has this return address goes on; 0 if it is ours
   */
  boolean isFakedReturn(long resume, long calleeResume) {
    OptionalLong call = tables.analyzer().callBefore(resume);
    long callee = tables.isa.withinCall(calleeResume);
    return call.isEmpty()
        || (call.getAsLong() != 0
            && MappedElf.at(tables.code(), callee).isPresent()
            && tables.analyzer().exit(callee, calleeResume).isPresent()
            && !tables.analyzer().route(call.getAsLong(), callee).reached());
  }

  /** Whether the last frame of a stack is a thread's. The shared C library has no name for it. */
  boolean startsThread(long pc, long resume) {
    CodeMap code = tables.code();
    return isNamed(pc)
        || (code.symbolAt(pc).isEmpty()
            && code.objectAt(pc).filter(StackBase::isCLibrary).isPresent()
            && tables.analyzer().callBefore(resume).isPresent());
  }

  boolean startsFunction(long address) {
    CodeMap code = tables.code();
    return code.isText(address)
        && (code.symbolAt(address)
                .filter(each -> each.address() == address && each.size() != 0)
                .isPresent()
            || code.describe(address)
                .filter(each -> each.function().start() == address)
                .isPresent());
  }

  private boolean isNamed(long pc) {
    return tables.code().symbolAt(pc).filter(this::begins).isPresent();
  }

  private boolean begins(Symbol function) {
    return FUNCTIONS.contains(function.name())
        || MappedElf.at(tables.code(), function.address())
            .filter(elf -> function.pointer() == elf.image().entry() + elf.bias())
            .isPresent();
  }
}
