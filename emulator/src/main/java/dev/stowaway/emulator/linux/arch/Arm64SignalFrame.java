package dev.stowaway.emulator.linux.arch;

import dev.stowaway.abi.guest.Registers;
import dev.stowaway.emulator.arm64.Arm64Cpu;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.linux.abi.SignalFrame;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Pages;
import java.nio.ByteBuffer;

/** A siginfo, a ucontext whose first extension is the FP state, and a frame record above them. */
final class Arm64SignalFrame implements SignalFrame {
  private static final int FP = 29;
  private static final int LR = 30;

  /** x0 to x30, sp and pc lie in the order of their DWARF numbers. */
  private static final int SAVED_REGISTERS = 33;

  // Offsets in the frame.
  private static final int UCONTEXT = 128;
  private static final int UC_SIGMASK = UCONTEXT + 40;
  private static final int FAULT_ADDRESS = UCONTEXT + 176;
  private static final int REGISTERS = FAULT_ADDRESS + 8;
  private static final int PSTATE = REGISTERS + SAVED_REGISTERS * 8;
  private static final int RESERVED = FAULT_ADDRESS + 288;
  private static final int FPSIMD_STATE = RESERVED + 8;
  private static final int FRAME_RECORD = RESERVED + 4096;
  private static final int SIZE = FRAME_RECORD + 16;

  private static final int FPSIMD_MAGIC = 0x46508001;
  private static final int ESR_MAGIC = 0x45535201;
  private static final int ESR_RECORD_SIZE = 16;
  private static final int ALIGNMENT = 16;

  // The exception syndrome of an abort from EL0, at level 3 (Arm ARM, ESR_EL1).
  private static final long INSTRUCTION_ABORT = 0x8200_0000L;
  private static final long DATA_ABORT = 0x9200_0000L;
  private static final int WRITE_NOT_READ = 0x40;
  private static final int TRANSLATION_FAULT = 0x7;
  private static final int PERMISSION_FAULT = 0xf;

  @Override
  public byte[] trampoline() {
    // mov x8, #139; svc #0. Unwinders know a signal frame by these two words.
    return Cpu.assemble(0xd2801168, 0xd4000001);
  }

  @Override
  public void push(Cpu cpu, GuestMemory memory, long top, Contents contents) {
    Registers registers = cpu.registers();
    ByteBuffer frame = GuestMemory.structure(SIZE);
    frame.put(0, contents.info()).put(UCONTEXT + UC_STACK, contents.stack());
    frame.putLong(UC_SIGMASK, contents.mask()).putLong(FAULT_ADDRESS, contents.faultAddress());
    for (int n = 0; n < SAVED_REGISTERS; n++) {
      frame.putLong(REGISTERS + n * Long.BYTES, registers.get(n));
    }
    frame.putLong(PSTATE, cpu.flags());
    frame.position(RESERVED).putInt(FPSIMD_MAGIC).putInt(8 + Arm64Cpu.FLOATING_POINT_SIZE);
    frame.put(cpu.floatingPointState());
    if (contents.cause().isPageFault()) {
      boolean present = memory.allows(contents.faultAddress(), Pages.READ);
      long syndrome =
          (contents.cause() == Cause.FETCH ? INSTRUCTION_ABORT : DATA_ABORT)
              | (contents.cause() == Cause.STORE ? WRITE_NOT_READ : 0)
              | (present ? PERMISSION_FAULT : TRANSLATION_FAULT);
      frame.putInt(ESR_MAGIC).putInt(ESR_RECORD_SIZE).putLong(syndrome);
    }
    frame.position(FRAME_RECORD).putLong(registers.get(FP)).putLong(registers.get(LR));

    long address = (top - SIZE) & -ALIGNMENT;
    memory.writeBytes(address, GuestMemory.bytesOf(frame));
    cpu.setStackPointer(address);
    registers.set(0, contents.signal());
    registers.set(1, address);
    registers.set(2, address + UCONTEXT);
    registers.set(FP, address + FRAME_RECORD);
    registers.set(LR, contents.returnAddress());
  }

  @Override
  public Restored pop(Cpu cpu, GuestMemory memory) {
    long address = cpu.stackPointer();
    ByteBuffer frame = memory.readStructure(address, RESERVED);
    cpu.setFloatingPointState(
        memory.readBytes(address + FPSIMD_STATE, Arm64Cpu.FLOATING_POINT_SIZE));
    for (int n = 0; n < SAVED_REGISTERS; n++) {
      cpu.registers().set(n, frame.getLong(REGISTERS + n * Long.BYTES));
    }
    cpu.setFlags(frame.getLong(PSTATE));
    return new Restored(frame.getLong(UC_SIGMASK), address + UCONTEXT + UC_STACK);
  }
}
