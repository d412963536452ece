package dev.stowaway.emulator.x64;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.MemorySize;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.Register;
import dev.stowaway.abi.memory.MemoryReader;
import dev.stowaway.emulator.cpu.Cpu;

/** Emulates POPCNT, the one instruction of x86-64-v2 that Unicorn lacks. */
final class PopulationCount {
  private static final long ZERO_FLAG = 1 << 6;
  private static final long DIRECTION_FLAG = 1 << 10;

  /** DWARF numbers the first eight registers in another order than instructions do. */
  private static final int[] LOW_REGISTERS = {
    X64Cpu.RAX, X64Cpu.RCX, X64Cpu.RDX, X64Cpu.RBX, X64Cpu.RSP, X64Cpu.RBP, X64Cpu.RSI, X64Cpu.RDI
  };

  private PopulationCount() {}

  static void execute(Instruction instruction, Cpu cpu, MemoryReader memory) {
    long source =
        instruction.getOp1Kind() == OpKind.REGISTER
            ? valueOf(instruction.getOp1Register(), cpu)
            : memory.read(
                instruction.getVirtualAddress(
                    1, 0, (register, index, size) -> valueOf(register, cpu)),
                MemorySize.getSize(instruction.getMemorySize()));
    int target = instruction.getOp0Register();
    // Only a 16-bit result leaves the rest of its register alone.
    long kept =
        Register.isGPR16(target) ? cpu.registers().get(numberOf(target)) & -1L << Short.SIZE : 0;
    cpu.registers().set(numberOf(target), kept | Long.bitCount(source));
    cpu.setFlags((cpu.flags() & DIRECTION_FLAG) | (source == 0 ? ZERO_FLAG : 0));
    cpu.registers().jump(instruction.getNextIP());
  }

  /** A general register's value, or a segment's base. */
  private static long valueOf(int register, Cpu cpu) {
    if (Register.isSegmentRegister(register)) {
      return register == Register.FS ? cpu.threadPointer() : 0;
    }
    long mask = -1L >>> (Long.SIZE - Byte.SIZE * Register.getSize(register));
    return cpu.registers().get(numberOf(register)) & mask;
  }

  private static int numberOf(int register) {
    int encoding = Register.getNumber(register);
    return encoding < LOW_REGISTERS.length ? LOW_REGISTERS[encoding] : encoding;
  }
}
