package dev.stowaway.abi.frame;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntToLongFunction;

/**
 * The code to which a signal handler returns, where that must be known by its instructions. On
 * ARM64 it has no unwind entry. On 32-bit ARM it has one that loses the Thumb state and d8 to d15.
 */
public final class SignalTrampoline {
  /** A trampoline's instructions, and where the kernel put the interrupted registers. */
  private record Layout(long code, int size, CfaRule cfa, Map<Integer, RegisterRule> rules) {}

  private static final Map<Isa, List<Layout>> LAYOUTS =
      Map.of(Isa.ARM64, List.of(arm64()), Isa.X86_64, List.of(x64()), Isa.ARM, arm());

  private SignalTrampoline() {}

  /**
   * Describes the kernel's signal frame, if a return address is the start of a trampoline. The
   * row's return address is the interrupted PC, and it has a rule for the stack pointer.
   */
  public static Optional<FrameDescription> describe(
      Isa isa, MemoryReader memory, long returnAddress) {
    long start = isa.instructionAddress(returnAddress);
    for (Layout layout : LAYOUTS.getOrDefault(isa, List.of())) {
      if (holds(memory, start, layout)) {
        AddressRange code = new AddressRange(start, start + layout.size());
        int pc = isa.registers().programCounter();
        UnwindRow row = new UnwindRow(code, layout.cfa(), layout.rules(), pc, SigningKey.NONE, 0);
        return Optional.of(
            new FrameDescription(code, row, true, Optional.empty(), Optional.empty()));
      }
    }
    return Optional.empty();
  }

  private static boolean holds(MemoryReader memory, long address, Layout layout) {
    try {
      long mask = -1L >>> ((Long.BYTES - layout.size()) * Byte.SIZE);
      return (memory.read(address, Long.BYTES) & mask) == layout.code();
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
    return new Layout(movRaxRtSigreturnSyscall, Long.BYTES, cfa, Map.copyOf(rules));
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
    return new Layout(svc0 << Integer.SIZE | movX8RtSigreturn, Long.BYTES, cfa, Map.copyOf(rules));
  }

  /** Linux's struct sigframe and struct rt_sigframe. The CFA is arm_r0 in their sigcontext. */
  private static List<Layout> arm() {
    int r0 = 32; // in the ucontext
    int d0 = 232 + 8 - r0; // in the vfp_sigframe, the first record of uc_regspace
    Map<Integer, RegisterRule> rules = new HashMap<>();
    for (int register : Isa.ARM.registers().names().keySet()) {
      int offset =
          register < Arm.D0 ? register * Integer.BYTES : d0 + (register - Arm.D0) * Long.BYTES;
      rules.put(register, new RegisterRule.Offset(offset));
    }
    rules.put(Arm.PC, new RegisterRule.ValExpression(new ArmResumePointer()));
    List<Layout> layouts = new ArrayList<>();
    // By system call, sigreturn and rt_sigreturn, the size of the siginfo before the ucontext.
    for (var call : Map.of(119L, 0, 173L, 128).entrySet()) {
      CfaRule cfa = new CfaRule.RegisterOffset(Arm.SP, call.getValue() + r0);
      // mov r7, #number; svc #0, in ARM and in Thumb code
      layouts.add(new Layout(0xef000000_e3a07000L | call.getKey(), 8, cfa, rules));
      layouts.add(new Layout(0xdf00_0700_f04fL | call.getKey() << Short.SIZE, 6, cfa, rules));
    }
    return layouts;
  }

  /** The saved PC has no Thumb bit. That is bit T of the saved CPSR, which follows it. */
  private record ArmResumePointer() implements FrameExpression {
    private static final int PC = Arm.PC * Integer.BYTES;
    private static final int CPSR_T = 5;

    @Override
    public long evaluate(IntToLongFunction registers, MemoryReader memory, OptionalLong cfa) {
      long saved = cfa.orElseThrow() + PC;
      long cpsr = memory.read(saved + Integer.BYTES, Integer.BYTES);
      return memory.read(saved, Integer.BYTES) | (cpsr >> CPSR_T & Arm.THUMB_BIT);
    }

    @Override
    public String toString() {
      return "[CFA+" + PC + "] with the saved Thumb state";
    }
  }
}
