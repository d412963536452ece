package dev.stowaway.emulator.arm;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.unicorn.Engine;
import unicorn.ArmConst;

/** A Cortex-A15 in user mode, with VFP and NEON switched on. */
public final class CortexACpu extends Arm32Cpu {
  private static final long USER_MODE = 0x10;
  private static final long CPACR_VFP_ACCESS = 0xf << 20;
  private static final long FPEXC_EN = 1 << 30;
  private static final int CLREX = 0xf57ff01f;

  private final long clearExclusive = addRoutine(assemble(CLREX, ARM_TRAP));

  public CortexACpu(Engine engine, AddressSpace space) {
    super(Isa.ARM, engine, space);
    engine.write(ArmConst.UC_ARM_REG_C1_C0_2, CPACR_VFP_ACCESS);
    engine.write(ArmConst.UC_ARM_REG_FPEXC, FPEXC_EN);
    engine.write(ArmConst.UC_ARM_REG_CPSR, USER_MODE);
  }

  @Override
  public void clearExclusiveMonitor() {
    // The routine must not count as part of an IT block that the thread is in.
    long flags = flags();
    setFlags(flags & ~IT_STATE);
    call(clearExclusive);
    setFlags(flags);
  }

  @Override
  protected String supportedOptions() {
    return "-march=armv7ve+simd or lower";
  }
}
