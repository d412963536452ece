package dev.stowaway.emulator.arm;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.unicorn.Engine;

/** A Cortex-M33 in privileged thread mode. It runs the code of the M0 to the M4 as well. */
public final class CortexMCpu extends Arm32Cpu {
  public CortexMCpu(Engine engine, AddressSpace space) {
    super(Isa.CORTEX_M, engine, space);
  }

  @Override
  protected String supportedOptions() {
    return "-mcpu=cortex-m4 or -mcpu=cortex-m33 (no double-precision FPU, no MVE)";
  }

  /** The engine stops just after an instruction that waits. */
  public boolean isWaiting() {
    return follows(WFI) || follows(WFE);
  }

  @Override
  protected Stop afterHint() {
    return isWaiting() ? Stop.PAUSED : super.afterHint();
  }

  /** There is no ARM state, so a jump to an even address, such as a record's, faults. */
  @Override
  protected Stop classifyInterrupt(int number) {
    return isThumb(codePointer()) ? super.classifyInterrupt(number) : Stop.BAD_JUMP;
  }

  @Override
  protected Stop classifyInvalidInstruction() {
    return isThumb(codePointer()) ? super.classifyInvalidInstruction() : Stop.BAD_JUMP;
  }
}
