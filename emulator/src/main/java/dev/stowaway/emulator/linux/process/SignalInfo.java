package dev.stowaway.emulator.linux.process;

import dev.stowaway.emulator.memory.GuestMemory;

/**
 * A signal that has been sent, with the fields of {@code siginfo_t} that we use.
 *
 * @param addressOrSender {@code si_addr} for a fault, or else {@code si_pid} and {@code si_uid}
 */
public record SignalInfo(int number, int code, long addressOrSender, long value) {
  public static final int SIGILL = 4;
  public static final int SIGTRAP = 5;
  public static final int SIGBUS = 7;
  public static final int SIGFPE = 8;
  public static final int SIGKILL = 9;
  public static final int SIGSEGV = 11;
  public static final int SIGPIPE = 13;
  public static final int SIGSTOP = 19;
  static final int SIGRTMIN = 32;
  public static final int SIGRTMAX = 64;

  public static final int SI_USER = 0;
  public static final int SI_TKILL = -6;

  private static final int SI_KERNEL = 0x80;

  /** ILL_ILLOPC, TRAP_BRKPT, BUS_ADRALN, FPE_INTDIV and SEGV_MAPERR are all 1. */
  private static final int FIRST_FAULT_CODE = 1;

  private static final int SEGV_ACCERR = 2;
  private static final int SIZE = 128;
  private static final int CODE = 8;

  public static SignalInfo fromGuest(int number, int code) {
    long sender = GuestProcess.PID | (long) GuestProcess.USER << Integer.SIZE;
    return new SignalInfo(number, code, sender, 0);
  }

  public static SignalInfo fromKernel(int number) {
    return new SignalInfo(number, SI_KERNEL, 0, 0);
  }

  public static SignalInfo fault(int number, long address) {
    return new SignalInfo(number, FIRST_FAULT_CODE, address, 0);
  }

  public static SignalInfo badAccess(long address, boolean mapped) {
    return new SignalInfo(SIGSEGV, mapped ? SEGV_ACCERR : FIRST_FAULT_CODE, address, 0);
  }

  public static SignalInfo read(GuestProcess process, int number, long address) {
    var info = process.memory.readStructure(address, SIZE);
    int addressOrSender = unionOffset(process.wordSize);
    return new SignalInfo(
        number,
        info.getInt(CODE),
        info.getLong(addressOrSender),
        info.getLong(addressOrSender + Long.BYTES));
  }

  /** The bit for a signal in a signal mask. */
  public static long bit(int number) {
    return 1L << (number - 1);
  }

  public long faultAddress() {
    return code >= FIRST_FAULT_CODE ? addressOrSender : 0;
  }

  public byte[] bytes(int wordSize) {
    var info = GuestMemory.structure(SIZE).putInt(0, number).putInt(CODE, code);
    return GuestMemory.bytesOf(
        info.position(unionOffset(wordSize)).putLong(addressOrSender).putLong(value));
  }

  /** The union follows three ints, aligned to a word. */
  private static int unionOffset(int wordSize) {
    return (CODE + Integer.BYTES + wordSize - 1) & -wordSize;
  }
}
