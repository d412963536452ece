package dev.stowaway.emulator.linux;

import dev.stowaway.emulator.memory.GuestMemory;

/**
 * A signal on its way: the fields of {@code siginfo_t} that we use.
 *
 * @param subject {@code si_addr} for a fault, and otherwise {@code si_pid} and {@code si_uid}
 */
record SignalInfo(int number, int code, long subject, long value) {
  static final int SIGILL = 4;
  static final int SIGTRAP = 5;
  static final int SIGBUS = 7;
  static final int SIGFPE = 8;
  static final int SIGKILL = 9;
  static final int SIGSEGV = 11;
  static final int SIGPIPE = 13;
  static final int SIGSTOP = 19;
  static final int SIGRTMIN = 32;
  static final int SIGRTMAX = 64;

  static final int SI_USER = 0;
  static final int SI_TKILL = -6;

  private static final int SI_KERNEL = 0x80;

  /** ILL_ILLOPC, TRAP_BRKPT, BUS_ADRALN, FPE_INTDIV and SEGV_MAPERR are all 1. */
  private static final int FIRST_FAULT_CODE = 1;

  private static final int SEGV_ACCERR = 2;
  private static final int SIZE = 128;
  private static final int CODE = 8;

  static SignalInfo fromGuest(int number, int code) {
    long sender = GuestProcess.PID | (long) GuestProcess.USER << Integer.SIZE;
    return new SignalInfo(number, code, sender, 0);
  }

  static SignalInfo fromKernel(int number) {
    return new SignalInfo(number, SI_KERNEL, 0, 0);
  }

  static SignalInfo fault(int number, long address) {
    return new SignalInfo(number, FIRST_FAULT_CODE, address, 0);
  }

  static SignalInfo badAccess(long address, boolean mapped) {
    return new SignalInfo(SIGSEGV, mapped ? SEGV_ACCERR : FIRST_FAULT_CODE, address, 0);
  }

  static SignalInfo read(GuestProcess process, int number, long address) {
    var info = process.memory.readStructure(address, SIZE);
    int subject = subjectOffset(process.wordSize);
    return new SignalInfo(
        number, info.getInt(CODE), info.getLong(subject), info.getLong(subject + Long.BYTES));
  }

  /** A signal's place in a mask. */
  static long bit(int number) {
    return 1L << (number - 1);
  }

  long faultAddress() {
    return code >= FIRST_FAULT_CODE ? subject : 0;
  }

  byte[] bytes(int wordSize) {
    var info = GuestMemory.structure(SIZE).putInt(0, number).putInt(CODE, code);
    return GuestMemory.bytesOf(
        info.position(subjectOffset(wordSize)).putLong(subject).putLong(value));
  }

  /** The union follows three ints, aligned to a word. */
  private static int subjectOffset(int wordSize) {
    return (CODE + Integer.BYTES + wordSize - 1) & -wordSize;
  }
}
