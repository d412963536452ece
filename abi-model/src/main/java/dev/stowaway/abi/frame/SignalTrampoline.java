package dev.stowaway.abi.frame;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.guest.MemoryFault;
import dev.stowaway.abi.guest.MemoryReader;
import dev.stowaway.abi.isa.Isa;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The code to which a signal handler returns, where that has no unwind entry and must be known by
 * its instructions.
 */
public final class SignalTrampoline {
  private static final int CODE_SIZE = 8;

  /** A trampoline's instructions, and where the kernel put the interrupted registers. */
  private record Layout(long code, CfaRule cfa, Map<Integer, RegisterRule> rules) {}

  private static final Map<Isa, Layout> LAYOUTS = Map.of(Isa.ARM64, arm64(), Isa.X86_64, x64());

  private SignalTrampoline() {}

  /**
   * Describes the kernel's signal frame, if a return address is the start of a trampoline. The
   * row's return address is the interrupted PC, and it has a rule for the stack pointer.
   */
  public static Optional<FrameDescription> describe(
      Isa isa, MemoryReader memory, long returnAddress) {
    Layout layout = LAYOUTS.get(isa);
    if (layout == null || !holds(memory, returnAddress, layout.code())) {
      return Optional.empty();
    }
    AddressRange code = new AddressRange(returnAddress, returnAddress + CODE_SIZE);
    int pc = isa.registers().programCounter();
    UnwindRow row = new UnwindRow(code, layout.cfa(), layout.rules(), pc, SigningKey.NONE, 0);
    return Optional.of(new FrameDescription(code, row, true, Optional.empty(), Optional.empty()));
  }

  private static boolean holds(MemoryReader memory, long address, long code) {
    try {
      return memory.read(address, CODE_SIZE) == code;
    } catch (MemoryFault unmapped) {
      return false;
    }
  }

  /** The handler's return has popped all that lay under the ucontext. */
  private static Layout x64() {
    long movRaxRtSigreturnSyscall = 0x0f0000000fc0c748L;
    int sigcontext = 40;
    int[] saved = {8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, 16};
    Map<Integer, RegisterRule> rules = new HashMap<>();
    for (int i = 0; i < saved.length; i++) {
      rules.put(saved[i], new RegisterRule.Offset((long) i * Long.BYTES));
    }
    CfaRule cfa = new CfaRule.RegisterOffset(Isa.X86_64.registers().stackPointer(), sigcontext);
    return new Layout(movRaxRtSigreturnSyscall, cfa, Map.copyOf(rules));
  }

  /** Linux's struct rt_sigframe. The CFA is its struct sigcontext, as in libgcc. */
  private static Layout arm64() {
    long movX8RtSigreturn = 0xd2801168L;
    long svc0 = 0xd4000001L;
    int sigcontext = 128 + 176; // after the siginfo and the start of the ucontext
    int regs = 8; // x0 to x30, sp and pc follow fault_address, in DWARF's order
    int vregs = 288 + 16; // in the fpsimd_context, the first record of __reserved
    int vectorSize = 16;
    int v0 = 64;

    Map<Integer, RegisterRule> rules = new HashMap<>();
    for (int register : Isa.ARM64.registers().names().keySet()) {
      int offset =
          register < v0 ? regs + register * Long.BYTES : vregs + (register - v0) * vectorSize;
      rules.put(register, new RegisterRule.Offset(offset));
    }
    CfaRule cfa = new CfaRule.RegisterOffset(Isa.ARM64.registers().stackPointer(), sigcontext);
    return new Layout(svc0 << Integer.SIZE | movX8RtSigreturn, cfa, Map.copyOf(rules));
  }
}
