package dev.stowaway.emulator.arm64;

import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.unicorn.Engine;
import java.util.SplittableRandom;

/** What firmware and a kernel would set up before the first user instruction. */
final class Arm64SystemRegisters {
  /** EnIA and EnIB sign return addresses; UCI and UCT let generated code maintain the caches. */
  static final long SCTLR = 1L << 31 | 1L << 30 | 1L << 26 | 1L << 15;

  /** NS and RW put EL1 in non-secure AArch64; APK and API stop EL3 trapping authentication. */
  private static final long SCR = 1L | 1L << 10 | 1L << 16 | 1L << 17;

  /** RW, APK and API, likewise for EL2. */
  private static final long HCR = 1L << 31 | 1L << 40 | 1L << 41;

  /** 48-bit addresses with the top byte ignored, as on Linux: a signature takes bits 48 to 54. */
  private static final long TCR = 16L | 16L << 16 | 1L << 37;

  /** FPEN allows floating point at EL0. */
  private static final long CPACR = 3L << 20;

  /** Unicorn's {@code UC_ARM64_REG_CP_REG}, and the size of its {@code uc_arm64_cp_reg}. */
  private static final int REG_CP_REG = 290;

  private static final int CP_REG_SIZE = 32;
  private static final int KEY_HALVES = 4;

  private Arm64SystemRegisters() {}

  static void configure(Engine engine) {
    write(engine, 6, 1, 1, 0, SCR);
    write(engine, 4, 1, 1, 0, HCR);
    write(engine, 0, 2, 0, 2, TCR);
    write(engine, 0, 1, 0, 2, CPACR);
    // APIAKey and APIBKey are the same in every run, so that traces can be compared.
    SplittableRandom keys = new SplittableRandom(0);
    for (int half = 0; half < KEY_HALVES; half++) {
      write(engine, 0, 2, 1, half, keys.nextLong());
    }
  }

  /** Sets SCTLR_EL1 to x0, which only the guest can do, and goes to x1 at EL0. */
  static byte[] enterUserMode() {
    return Cpu.assemble(
        0xd5181000, // msr sctlr_el1, x0
        0xd5184021, // msr elr_el1, x1
        0xd518401f, // msr spsr_el1, xzr
        0xd69f03e0); // eret
  }

  /** Writes {@code S3_<op1>_C<crn>_C<crm>_<op2>}. */
  private static void write(Engine engine, int op1, int crn, int crm, int op2, long value) {
    var register = GuestMemory.structure(CP_REG_SIZE);
    register.putInt(crn).putInt(crm).putInt(3).putInt(op1).putInt(op2);
    engine.writeWide(
        REG_CP_REG, GuestMemory.bytesOf(register.putLong(CP_REG_SIZE - Long.BYTES, value)));
  }
}
