package dev.stowaway.emulator.arm;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Pages;
import dev.stowaway.emulator.unicorn.ArmEngine;
import dev.stowaway.emulator.unicorn.BindingEngine;
import dev.stowaway.emulator.unicorn.Engine;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import unicorn.ArmConst;

/** What the application and microcontroller profiles of 32-bit ARM have in common. */
public abstract class Arm32Cpu extends Cpu {
  /** D0 to D31 and FPSCR, as in Linux's {@code user_vfp}. */
  public static final int FLOATING_POINT_SIZE = 32 * Long.BYTES + Integer.BYTES;

  static final int ARM_TRAP = 0xe1200577; // bkpt #0x57
  static final short THUMB_TRAP = (short) 0xbe57;

  /** The CPSR's bits for the state of an IT block. */
  public static final long IT_STATE = 0x0600_fc00L;

  /** The flags that user mode may set: N, Z, C, V, Q, GE and the IT state. */
  private static final long USER_FLAGS = 0xf80f_0000L | IT_STATE;

  /** A Thumb instruction has two halfwords if the first is at least this. */
  private static final int FIRST_WIDE_THUMB = 0xe800;

  // The numbers of the hints at which the engine stops.
  protected static final int YIELD = 1;
  protected static final int WFE = 2;
  protected static final int WFI = 3;

  private static final long NOWHERE = -1;

  /** The address of the instruction being single-stepped to see whether the engine lacks it. */
  private long singleStepAt = NOWHERE;

  Arm32Cpu(Isa isa, Engine engine, AddressSpace space) {
    super(isa, engine, space, registerIds(), ArmConst.UC_ARM_REG_C13_C0_3);
  }

  private static Map<Integer, Integer> registerIds() {
    Map<Integer, Integer> ids = new HashMap<>();
    for (int n = 0; n < Arm.SP; n++) {
      ids.put(n, ArmConst.UC_ARM_REG_R0 + n);
    }
    ids.put(Arm.SP, ArmConst.UC_ARM_REG_SP);
    ids.put(Arm.LR, ArmConst.UC_ARM_REG_LR);
    ids.put(Arm.PC, ArmConst.UC_ARM_REG_PC);
    for (int n = 8; n <= 15; n++) {
      ids.put(Arm.D0 + n, ArmConst.UC_ARM_REG_D0 + n);
    }
    return ids;
  }

  protected static boolean isThumb(long pointer) {
    return (pointer & Arm.THUMB_BIT) != 0;
  }

  @Override
  public byte[] trapInstruction(long pointer) {
    return isThumb(pointer)
        ? GuestMemory.bytesOf(GuestMemory.structure(Short.BYTES).putShort(THUMB_TRAP))
        : assemble(ARM_TRAP);
  }

  @Override
  public int systemCallSize() {
    return shortestInstruction();
  }

  /** The CPSR, apart from bit T, which goes with the PC. */
  @Override
  public long flags() {
    return engine.read(ArmConst.UC_ARM_REG_CPSR) & ~(1L << ArmEngine.CPSR_T);
  }

  @Override
  public void setFlags(long flags) {
    long fixed = engine.read(ArmConst.UC_ARM_REG_CPSR) & ~USER_FLAGS;
    engine.write(ArmConst.UC_ARM_REG_CPSR, fixed | (flags & USER_FLAGS));
  }

  @Override
  public byte[] floatingPointState() {
    flushAndInvalidateRegisters();
    ByteBuffer state = GuestMemory.structure(FLOATING_POINT_SIZE);
    for (int id = ArmConst.UC_ARM_REG_D0; id <= ArmConst.UC_ARM_REG_D31; id++) {
      state.putLong(engine.read(id));
    }
    return GuestMemory.bytesOf(state.putInt((int) engine.read(ArmConst.UC_ARM_REG_FPSCR)));
  }

  @Override
  public void setFloatingPointState(byte[] bytes) {
    flushAndInvalidateRegisters();
    ByteBuffer state = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    for (int id = ArmConst.UC_ARM_REG_D0; id <= ArmConst.UC_ARM_REG_D31; id++) {
      engine.write(id, state.getLong());
    }
    engine.write(ArmConst.UC_ARM_REG_FPSCR, state.getInt());
  }

  @Override
  public void supplyCounter(long nanoseconds) {
    throw new IllegalStateException("a 32-bit core never stops for its counter");
  }

  @Override
  protected Stop classifyInterrupt(int number) {
    int trap = isThumb(codePointer()) ? Short.toUnsignedInt(THUMB_TRAP) : ARM_TRAP;
    return switch (number) {
      case BindingEngine.EXCP_SWI -> Stop.SYSTEM_CALL;
      case BindingEngine.EXCP_BKPT -> instruction() == trap ? Stop.TRAP : Stop.BREAKPOINT;
      case BindingEngine.EXCP_PREFETCH_ABORT -> Stop.BAD_JUMP;
      case BindingEngine.EXCP_DATA_ABORT -> Stop.MISALIGNED_ACCESS;
      default -> classifyInvalidInstruction();
    };
  }

  @Override
  protected Stop classifyInvalidInstruction() {
    if (codePointer() != singleStepAt && (follows(YIELD) || follows(WFE))) {
      return afterHint();
    }
    return classifyUndefined();
  }

  protected final Stop classifyUndefined() {
    int instruction = instruction();
    boolean udf =
        isThumb(codePointer())
            ? instruction >> Byte.SIZE == 0xde || instruction >> 4 == 0xf7f
            : (instruction & 0xfff0_00f0) == 0xe7f0_00f0;
    return udf ? Stop.ILLEGAL_INSTRUCTION : Stop.UNKNOWN_INSTRUCTION;
  }

  /**
   * Unicorn stops after a yield or a wfe just as it does before an instruction that it lacks. Only
   * running the next instruction tells the two apart.
   */
  private Stop afterHint() {
    singleStepAt = codePointer();
    Stop stop = run(1);
    singleStepAt = NOWHERE;
    return stop == Stop.PAUSED ? Stop.EMULATED : stop;
  }

  /** Whether the bytes before the PC are a hint (ARMv7-A/R ARM, A5.2.11, A6.2.5 and A6.3.4). */
  protected final boolean follows(int hint) {
    return follows(hint, registers().pc());
  }

  protected final boolean follows(int hint, long address) {
    long start = address - Integer.BYTES;
    if (!memory.allows(start, Pages.READ)) {
      return false;
    }
    long word = memory.read(start, Integer.BYTES);
    return isThumb(codePointer())
        ? word >>> Short.SIZE == (0xbf00 | hint << 4) || word == (0x8000_f3afL | hint << Short.SIZE)
        : (word & 0x0fff_ffff) == (0x0320_f000 | hint);
  }

  @Override
  protected int instructionsIn(AddressRange code) {
    if (!isThumb(code.start())) {
      return (int) code.size() / Integer.BYTES;
    }
    int count = 0;
    for (long at = code.start(); at < code.end(); count++) {
      long first = memory.read(isa().instructionAddress(at), Short.BYTES);
      at += first >= FIRST_WIDE_THUMB ? Integer.BYTES : Short.BYTES;
    }
    return count;
  }

  /** The current instruction, or its first halfword in Thumb code. */
  private int instruction() {
    return (int) memory.read(registers().pc(), shortestInstruction());
  }

  private int shortestInstruction() {
    return isThumb(codePointer()) ? Short.BYTES : Integer.BYTES;
  }
}
