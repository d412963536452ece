package dev.stowaway.emulator.arm;

import dev.stowaway.abi.isa.Arm;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.unicorn.BindingEngine;
import dev.stowaway.emulator.unicorn.CortexMEngine;
import dev.stowaway.emulator.unicorn.Engine;
import java.util.List;
import unicorn.ArmConst;

/**
 * A Cortex-M33, which runs the code of the M0 to the M4 as well. The engine has its modes and its
 * special registers (Armv7-M ARM, B1.4), but takes no exception by itself.
 */
public final class CortexMCpu extends Arm32Cpu {
  /** The registers that raise the execution priority. */
  public record Masks(boolean primask, boolean faultmask, int basepri) {}

  /** What the instruction that has just stopped the CPU waits for. */
  public enum Wait {
    NOTHING,
    INTERRUPT,
    EVENT,
    /** A {@code wfe} straight after {@code sev}, which the engine does not report. */
    OWN_EVENT
  }

  public static final int CONTROL_NPRIV = 1;
  public static final int CONTROL_SPSEL = 2;
  public static final int CONTROL_FPCA = 4;

  /** Armv8-M's twin of FPCA. Without it, the next floating-point instruction resets FPSCR. */
  private static final int CONTROL_SFPA = 8;

  // Numbers from unicorn/arm.h that the Java binding has no names for.
  public static final int REG_XPSR = 120;
  private static final int REG_PRIMASK = 123;
  private static final int REG_BASEPRI = 124;
  private static final int REG_FAULTMASK = 126;
  private static final int REG_XPSR_NZCVQG = 138;

  private static final int SEV = 4;
  private static final int CLREX = 0x8f2f_f3bf;

  private final CortexMEngine core;
  private final long clearExclusive;
  private long ownInstructions;

  public CortexMCpu(Engine engine, AddressSpace space) {
    super(Isa.CORTEX_M, engine, space);
    core = (CortexMEngine) engine;
    var code =
        GuestMemory.structure(Integer.BYTES + Short.BYTES).putInt(CLREX).putShort(THUMB_TRAP);
    clearExclusive = addRoutine(GuestMemory.bytesOf(code)) | Arm.THUMB_BIT;
  }

  /** See {@link CortexMEngine#connect}. */
  public void connect(List<Long> pages, CortexMEngine.Bus bus) {
    core.connect(pages, bus);
  }

  /** The guest's instructions so far. Watching an instruction does not change the count. */
  public long instructions() {
    return core.instructions() - ownInstructions;
  }

  /** IPSR: the number of the exception being handled, or 0 in Thread mode. */
  public int exceptionNumber() {
    return (int) engine.read(ArmConst.UC_ARM_REG_IPSR);
  }

  public boolean isPrivileged() {
    return (control() & CONTROL_NPRIV) == 0 || exceptionNumber() != 0;
  }

  public long xpsr() {
    flushAndInvalidateRegisters();
    return engine.read(REG_XPSR);
  }

  /** Sets the flags, the IT state and the mode. The stack pointer becomes that of the mode. */
  public void setXpsr(long xpsr) {
    flushAndInvalidateRegisters();
    engine.write(REG_XPSR_NZCVQG, xpsr);
    // Only a write of these flags makes the engine translate for the new mode and privilege.
    engine.write(ArmConst.UC_ARM_REG_APSR_NZCV, xpsr);
  }

  public int control() {
    return (int) engine.read(ArmConst.UC_ARM_REG_CONTROL);
  }

  /** Sets CONTROL.SPSEL and CONTROL.FPCA. The core must be in Handler mode. */
  public void setControl(boolean processStack, boolean floatingPoint) {
    engine.write(
        ArmConst.UC_ARM_REG_CONTROL,
        (control() & CONTROL_NPRIV)
            | (processStack ? CONTROL_SPSEL : 0)
            | (floatingPoint ? CONTROL_FPCA | CONTROL_SFPA : 0));
  }

  /** The core must be in Handler mode. */
  public long processStackPointer() {
    return engine.read(ArmConst.UC_ARM_REG_PSP);
  }

  public Masks masks() {
    if (isPrivileged()) {
      return new Masks(
          engine.read(REG_PRIMASK) != 0,
          engine.read(REG_FAULTMASK) != 0,
          (int) engine.read(REG_BASEPRI));
    }
    // The engine reads them as the guest would, which is as 0 outside Handler mode.
    engine.write(ArmConst.UC_ARM_REG_IPSR, 1);
    Masks masks = masks();
    engine.write(ArmConst.UC_ARM_REG_IPSR, 0);
    return masks;
  }

  /** The core must be in Handler mode. */
  public void clearFaultmask() {
    engine.write(REG_FAULTMASK, 0);
  }

  /** One of d0 to d7, which an exception saves. */
  public long doubleRegister(int number) {
    return engine.read(ArmConst.UC_ARM_REG_D0 + number);
  }

  public void setDoubleRegister(int number, long value) {
    engine.write(ArmConst.UC_ARM_REG_D0 + number, value);
  }

  public long fpscr() {
    return engine.read(ArmConst.UC_ARM_REG_FPSCR);
  }

  public void setFpscr(long value) {
    engine.write(ArmConst.UC_ARM_REG_FPSCR, value);
  }

  /** The core must be outside any IT block. */
  @Override
  public void clearExclusiveMonitor() {
    long before = core.instructions();
    call(clearExclusive);
    ownInstructions += core.instructions() - before;
  }

  /** Tells a {@link Stop#PAUSED} that came from a hint from one that came from the budget. */
  public Wait waitsFor() {
    if (!core.stoppedEarly()) {
      return Wait.NOTHING;
    }
    if (follows(WFE)) {
      return follows(SEV, registers().pc() - Short.BYTES) ? Wait.OWN_EVENT : Wait.EVENT;
    }
    return follows(WFI) ? Wait.INTERRUPT : Wait.NOTHING;
  }

  @Override
  protected String supportedOptions() {
    return "-mcpu=cortex-m4 or -mcpu=cortex-m33 (no double-precision FPU, no MVE)";
  }

  /** There is no ARM state, so a jump to an even address, such as a record's, faults. */
  @Override
  protected Stop classifyInterrupt(int number) {
    return isThumb(codePointer()) && number != BindingEngine.EXCP_EXCEPTION_EXIT
        ? super.classifyInterrupt(number)
        : Stop.BAD_JUMP;
  }

  /**
   * The engine stops after a yield or a wfe just as it does before an instruction that it lacks.
   */
  @Override
  protected Stop classifyInvalidInstruction() {
    if (!isThumb(codePointer())) {
      return Stop.BAD_JUMP;
    }
    boolean hint = !core.stoppedAtStart(codePointer()) && (follows(YIELD) || follows(WFE));
    return hint ? Stop.PAUSED : classifyUndefined();
  }
}
