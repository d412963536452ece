package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.emulator.arm.CortexMCpu;
import dev.stowaway.emulator.memory.GuestMemory;
import java.nio.ByteBuffer;

/**
 * What the core pushes on exception entry (Armv7-M ARM, B1.5.6 and B1.5.7). The floating-point
 * registers are saved at once. A core that saves them lazily leaves the same frame by the time that
 * a handler could have changed them.
 *
 * @param extended whether it has s0 to s15 and FPSCR too
 */
record ExceptionFrame(long address, boolean extended) {
  static final int EXTENDED_SIZE = 0x68;
  static final long XPSR_THUMB = 1 << 24;
  static final int XPSR_EXCEPTION = 0x1ff;

  private static final int BASIC_SIZE = 0x20;
  private static final int[] REGISTERS = {0, 1, 2, 3, 12, Arm.LR};
  private static final int XPSR_OFFSET = 0x1c;
  private static final int DOUBLE_REGISTERS = 8;

  /** Set in the stacked xPSR if a word was left free to align the frame. */
  private static final long XPSR_ALIGNED = 1 << 9;

  /** The frame that would be pushed at a stack pointer. */
  static ExceptionFrame below(long stackPointer, boolean extended, boolean aligned) {
    long address = stackPointer - (extended ? EXTENDED_SIZE : BASIC_SIZE);
    return new ExceptionFrame(
        Integer.toUnsignedLong((int) address & -(aligned ? Long.BYTES : Integer.BYTES)), extended);
  }

  /**
   * The manual's {@code PushStack()}.
   *
   * @throws MemoryFault after moving the stack pointer, as the core does
   */
  void push(CortexMCpu cpu, GuestMemory memory) {
    long xpsr = cpu.xpsr() | (cpu.stackPointer() - address > size() ? XPSR_ALIGNED : 0);
    Registers registers = cpu.registers();
    ByteBuffer words = GuestMemory.structure(size());
    for (int register : REGISTERS) {
      words.putInt((int) registers.get(register));
    }
    words.putInt((int) registers.pc()).putInt((int) xpsr);
    if (extended) {
      for (int n = 0; n < DOUBLE_REGISTERS; n++) {
        words.putLong(cpu.doubleRegister(n));
      }
      words.putInt((int) cpu.fpscr());
    }
    cpu.setStackPointer(address);
    memory.writeBytes(address, GuestMemory.bytesOf(words));
  }

  /**
   * The stacked IPSR.
   *
   * @throws MemoryFault if any of the frame cannot be read
   */
  int exceptionNumber(GuestMemory memory) {
    return memory.readStructure(address, size()).getInt(XPSR_OFFSET) & XPSR_EXCEPTION;
  }

  /** The manual's {@code PopStack()}. CONTROL must select the frame's stack already. */
  void pop(CortexMCpu cpu, GuestMemory memory, boolean aligned) {
    ByteBuffer words = memory.readStructure(address, size());
    long xpsr = Integer.toUnsignedLong(words.getInt(XPSR_OFFSET));
    cpu.setXpsr(xpsr);
    Registers registers = cpu.registers();
    for (int register : REGISTERS) {
      registers.set(register, Integer.toUnsignedLong(words.getInt()));
    }
    long pc = Integer.toUnsignedLong(words.getInt()) & ~Arm.THUMB_BIT;
    registers.jump(pc | ((xpsr & XPSR_THUMB) != 0 ? Arm.THUMB_BIT : 0));
    if (extended) {
      words.position(BASIC_SIZE);
      for (int n = 0; n < DOUBLE_REGISTERS; n++) {
        cpu.setDoubleRegister(n, words.getLong());
      }
      cpu.setFpscr(Integer.toUnsignedLong(words.getInt()));
    }
    boolean padded = aligned && (xpsr & XPSR_ALIGNED) != 0;
    cpu.setStackPointer((address + size()) | (padded ? Integer.BYTES : 0));
  }

  private int size() {
    return extended ? EXTENDED_SIZE : BASIC_SIZE;
  }
}
