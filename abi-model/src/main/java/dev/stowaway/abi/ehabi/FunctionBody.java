package dev.stowaway.abi.ehabi;

import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.abi.memory.MemoryReader;

/**
 * An EHABI entry has one row for a whole function. It describes the body, and is wrong inside the
 * prologue and the epilogues.
 */
public final class FunctionBody {
  private static final long THUMB_SVC = 0xdf00;
  private static final long ARM_SVC = 0xef00_0000L;

  private FunctionBody() {}

  /** Whether a row is sure to hold at the code pointer where a function was interrupted. */
  public static boolean isSure(CodeMap code, MemoryReader memory, UnwindRow row, long resume) {
    long pc = resume & ~Arm.THUMB_BIT;
    boolean fromEhabi =
        code.objectAt(pc).flatMap(object -> object.section(".ARM.exidx")).isPresent();
    boolean frameless = row.cfa().equals(new CfaRule.RegisterOffset(Arm.SP, 0));
    if (!fromEhabi || frameless) {
      return true;
    }
    // A system call is in the body, whether it is over or will be made again.
    boolean thumb = resume != pc;
    int size = thumb ? Short.BYTES : Integer.BYTES;
    long svc = thumb ? THUMB_SVC : ARM_SVC;
    return memory.read(pc - size, size) == svc || memory.read(pc, size) == svc;
  }
}
