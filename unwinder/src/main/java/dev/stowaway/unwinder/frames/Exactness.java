package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.isa.Arm;

/**
 * Whether a row can be trusted at an interrupted instruction. An EHABI entry has one row for the
 * whole function, which is wrong inside its prologue and its epilogues.
 */
final class Exactness {
  private static final long THUMB_SVC = 0xdf00;
  private static final long ARM_SVC = 0xef00_0000L;

  private Exactness() {}

  static boolean holdsAt(Tables tables, UnwindRow row, long resume) {
    long pc = tables.isa.instructionAddress(resume);
    boolean fromEhabi =
        tables.code().objectAt(pc).flatMap(object -> object.section(".ARM.exidx")).isPresent();
    boolean frameless = row.cfa().equals(new CfaRule.RegisterOffset(Arm.SP, 0));
    if (!fromEhabi || frameless) {
      return true;
    }
    // A system call is in the body, whether it is over or will be made again.
    boolean thumb = resume != pc;
    int size = thumb ? Short.BYTES : Integer.BYTES;
    long svc = thumb ? THUMB_SVC : ARM_SVC;
    return tables.memory.read(pc - size, size) == svc || tables.memory.read(pc, size) == svc;
  }
}
