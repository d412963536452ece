package dev.stowaway.emulator.linux.abi;

import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.memory.GuestMemory;

/** An ISA's {@code rt_sigframe}: how a handler is entered, and how it returns. */
public interface SignalFrame {
  /** The offset of {@code uc_stack} in a 64-bit {@code ucontext}. */
  int UC_STACK = 16;

  /**
   * What a handler is called with.
   *
   * @param info the {@code siginfo_t}
   * @param wantsInfo false if neither the handler nor its return code needs {@code info}
   * @param stack the {@code stack_t} of the alternate stack
   * @param mask the signal mask to go back to
   * @param returnAddress code that calls {@code rt_sigreturn}
   */
  @SuppressWarnings("ArrayRecordComponent") // Made for one call, and never compared.
  record Contents(
      int signal,
      byte[] info,
      boolean wantsInfo,
      long faultAddress,
      Cause cause,
      byte[] stack,
      long mask,
      long returnAddress) {}

  /** The processor's exception that led to a signal. */
  enum Cause {
    NONE,
    LOAD,
    STORE,
    FETCH,
    PROTECTION,
    ILLEGAL_INSTRUCTION,
    BREAKPOINT,
    DIVISION;

    public boolean isPageFault() {
      return this == LOAD || this == STORE || this == FETCH;
    }
  }

  /** What the kernel restores from a frame, besides the registers. */
  record Restored(long mask, long stackAddress) {}

  /** Code for handlers to return to when the C library names none. */
  byte[] trampoline();

  /** If this is false, the program must install each handler with SA_RESTORER. */
  default boolean kernelHasTrampoline() {
    return true;
  }

  /** Saves the CPU's state under {@code top}, and sets up a handler's arguments and stack. */
  void push(Cpu cpu, GuestMemory memory, long top, Contents contents);

  /** Restores the CPU's state from the frame that a handler has just returned to. */
  Restored pop(Cpu cpu, GuestMemory memory);
}
