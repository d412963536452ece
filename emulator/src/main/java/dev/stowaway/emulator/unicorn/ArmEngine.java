package dev.stowaway.emulator.unicorn;

import dev.stowaway.abi.isa.Arm;
import unicorn.ArmConst;
import unicorn.UnicornConst;

/**
 * A 32-bit core. Unicorn takes the Thumb state from the low bit of a PC that is written, but leaves
 * it out of one that is read. This class puts it back, so that a PC is a code pointer both ways.
 */
public class ArmEngine extends BindingEngine {
  public static final int CPSR_T = 5;

  ArmEngine(int mode) {
    super(UnicornConst.UC_ARCH_ARM, mode, "arm");
  }

  public static Engine cortexA() {
    return new ArmEngine(UnicornConst.UC_MODE_ARM);
  }

  @Override
  public long read(int register) {
    long value = super.read(register);
    if (register >= ArmConst.UC_ARM_REG_D0 && register <= ArmConst.UC_ARM_REG_D31) {
      return value;
    }
    return Integer.toUnsignedLong((int) value) | (register == ArmConst.UC_ARM_REG_PC ? thumb() : 0);
  }

  @Override
  public void onBlock(BlockListener listener) {
    super.onBlock((address, size) -> listener.enter(address | thumb(), size));
  }

  private long thumb() {
    return super.read(ArmConst.UC_ARM_REG_CPSR) >> CPSR_T & Arm.THUMB_BIT;
  }
}
