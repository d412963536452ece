package dev.stowaway.emulator.linux.arch;

import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.emulator.arm.Arm32Cpu;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.linux.abi.SignalFrame;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Pages;
import dev.stowaway.emulator.unicorn.ArmEngine;
import java.nio.ByteBuffer;

/**
 * A ucontext whose first extension is the VFP state. If the handler asks for a siginfo, one
 * precedes the ucontext, and the handler returns through rt_sigreturn instead of sigreturn.
 */
final class ArmSignalFrame implements SignalFrame {
  private static final int RT_SIGRETURN = 173;
  private static final int SIGINFO_SIZE = 128;

  // Offsets in the ucontext.
  private static final int STACK = 8;
  private static final int TRAP_NO = 20;
  private static final int ERROR_CODE = 24;
  private static final int REGISTERS = 32;
  private static final int PC = REGISTERS + Arm.PC * Integer.BYTES;
  private static final int CPSR = PC + Integer.BYTES;
  private static final int FAULT_ADDRESS = CPSR + Integer.BYTES;
  private static final int UC_SIGMASK = FAULT_ADDRESS + Integer.BYTES;
  private static final int UC_REGSPACE = UC_SIGMASK + 128;
  private static final int VFP_STATE = UC_REGSPACE + 8;
  private static final int SIZE = UC_REGSPACE + 512;

  /** The uc_flags of a frame with no siginfo (setup_frame, in arch/arm/kernel/signal.c). */
  private static final int PLAIN_FRAME = 0x5ac3c35a;

  private static final int VFP_MAGIC = 0x56465001;
  private static final int VFP_RECORD_SIZE = 288;
  private static final int ALIGNMENT = 8;

  // What arch/arm/mm/fault.c reports of a page fault: its number, and the fault status register.
  private static final int PAGE_FAULT = 14;
  private static final int FSR_TRANSLATION = 0x7;
  private static final int FSR_PERMISSION = 0xf;
  private static final int FSR_WRITE = 1 << 11;
  private static final int FSR_LNX_PF = 1 << 31;

  @Override
  public byte[] trampoline() {
    return Cpu.assemble(0xe3a07000 | RT_SIGRETURN, 0xef000000); // mov r7, #173; svc #0
  }

  @Override
  public void push(Cpu cpu, GuestMemory memory, long top, Contents contents) {
    Registers registers = cpu.registers();
    ByteBuffer context = GuestMemory.structure(SIZE).put(STACK, contents.stack());
    for (int n = 0; n < Arm.PC; n++) {
      context.putInt(REGISTERS + n * Integer.BYTES, (int) registers.get(n));
    }
    context.putInt(0, contents.wantsInfo() ? 0 : PLAIN_FRAME);
    long thumb = (cpu.codePointer() & Arm.THUMB_BIT) << ArmEngine.CPSR_T;
    context.putInt(PC, (int) registers.pc()).putInt(CPSR, (int) (cpu.flags() | thumb));
    context.putInt(FAULT_ADDRESS, (int) contents.faultAddress());
    if (contents.cause().isPageFault()) {
      int status =
          (memory.allows(contents.faultAddress(), Pages.READ) ? FSR_PERMISSION : FSR_TRANSLATION)
              | (contents.cause() == Cause.STORE ? FSR_WRITE : 0)
              | (contents.cause() == Cause.FETCH ? FSR_LNX_PF : 0);
      context.putInt(TRAP_NO, PAGE_FAULT).putInt(ERROR_CODE, status);
    }
    context.putLong(UC_SIGMASK, contents.mask());
    context.position(UC_REGSPACE).putInt(VFP_MAGIC).putInt(VFP_RECORD_SIZE);
    context.put(cpu.floatingPointState());

    long ucontext = (top - SIZE) & -ALIGNMENT;
    long frame = contents.wantsInfo() ? ucontext - SIGINFO_SIZE : ucontext;
    memory.writeBytes(ucontext, GuestMemory.bytesOf(context));
    if (contents.wantsInfo()) {
      memory.writeBytes(frame, contents.info());
      registers.set(1, frame);
      registers.set(2, ucontext);
    }
    cpu.setStackPointer(frame);
    cpu.setFlags(cpu.flags() & ~Arm32Cpu.IT_STATE);
    registers.set(0, contents.signal());
    registers.set(Arm.LR, contents.returnAddress());
  }

  @Override
  public Restored pop(Cpu cpu, GuestMemory memory) {
    Registers registers = cpu.registers();
    boolean hasInfo = registers.get(ArmLinux.CALL_NUMBER) == RT_SIGRETURN;
    long ucontext = cpu.stackPointer() + (hasInfo ? SIGINFO_SIZE : 0);
    ByteBuffer context = memory.readStructure(ucontext, UC_REGSPACE);
    cpu.setFloatingPointState(memory.readBytes(ucontext + VFP_STATE, Arm32Cpu.FLOATING_POINT_SIZE));
    for (int n = 0; n <= Arm.PC; n++) {
      registers.set(n, Integer.toUnsignedLong(context.getInt(REGISTERS + n * Integer.BYTES)));
    }
    int cpsr = context.getInt(CPSR);
    registers.jump(registers.pc() | (cpsr >> ArmEngine.CPSR_T & Arm.THUMB_BIT));
    cpu.setFlags(cpsr);
    return new Restored(context.getLong(UC_SIGMASK), ucontext + STACK);
  }
}
