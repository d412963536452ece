package dev.stowaway.abi.isa;

/** The numbers of a Cortex-M core's exceptions (Armv7-M ARM, B1.5.2). */
public final class CortexMException {
  public static final int NMI = 2;
  public static final int HARD_FAULT = 3;
  public static final int MEM_MANAGE = 4;
  public static final int BUS_FAULT = 5;
  public static final int USAGE_FAULT = 6;
  public static final int SV_CALL = 11;
  public static final int DEBUG_MONITOR = 12;
  public static final int PEND_SV = 14;
  public static final int SYS_TICK = 15;
  public static final int FIRST_INTERRUPT = 16;

  // The bits of EXC_RETURN.
  public static final long RETURN_FIXED = 0xffff_ffe1L;
  public static final long RETURN_PROCESS_STACK = 1 << 2;
  public static final long RETURN_THREAD = 1 << 3;
  public static final long RETURN_BASIC_FRAME = 1 << 4;
  private static final long RETURN_OPTIONS =
      RETURN_PROCESS_STACK | RETURN_THREAD | RETURN_BASIC_FRAME;

  private CortexMException() {}

  public static boolean isFault(int number) {
    return number >= HARD_FAULT && number <= USAGE_FAULT;
  }

  /** Whether a value is an EXC_RETURN, as the return address of every handler is (B1.5.8). */
  public static boolean isReturn(long value) {
    return (value | RETURN_OPTIONS) == (RETURN_FIXED | RETURN_OPTIONS);
  }

  /** As in "PendSV" or "interrupt 5". */
  public static String name(int number) {
    return switch (number) {
      case NMI -> "NMI";
      case HARD_FAULT -> "HardFault";
      case MEM_MANAGE -> "MemManage";
      case BUS_FAULT -> "BusFault";
      case USAGE_FAULT -> "UsageFault";
      case SV_CALL -> "SVCall";
      case DEBUG_MONITOR -> "DebugMonitor";
      case PEND_SV -> "PendSV";
      case SYS_TICK -> "SysTick";
      default ->
          number < FIRST_INTERRUPT
              ? "exception " + number
              : "interrupt " + (number - FIRST_INTERRUPT);
    };
  }
}
