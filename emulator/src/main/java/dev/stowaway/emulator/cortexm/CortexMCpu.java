package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.arm.ArmCore;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.engine.Engine;
import dev.stowaway.emulator.memory.AddressSpace;

/** A Cortex-M33 in privileged thread mode. It runs the code of the M0 to the M4 as well. */
final class CortexMCpu extends ArmCore {
  CortexMCpu(Engine engine, AddressSpace space) {
    super(Isa.CORTEX_M, engine, space);
  }

  @Override
  public String supportedOptions() {
    return "-mcpu=cortex-m4 or -mcpu=cortex-m33 (no double-precision FPU, no MVE)";
  }

  /** The engine stops just after an instruction that waits. */
  boolean isWaiting() {
    return follows(WFI) || follows(WFE);
  }

  @Override
  protected Stop afterHint() {
    return isWaiting() ? Stop.PAUSED : super.afterHint();
  }

  /** There is no ARM state, so a jump to an even address faults: a return into a record is one. */
  @Override
  protected Stop explainInterrupt(int number) {
    return isThumb(codePointer()) ? super.explainInterrupt(number) : Stop.BAD_JUMP;
  }

  @Override
  protected Stop explainInvalidInstruction() {
    return isThumb(codePointer()) ? super.explainInvalidInstruction() : Stop.BAD_JUMP;
  }
}
