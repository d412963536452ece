package dev.stowaway.emulator.arm64;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.unicorn.BindingEngine;
import dev.stowaway.emulator.unicorn.Engine;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import unicorn.Arm64Const;

/** An ARM64 core at EL0, with pointer authentication switched on. */
public final class Arm64Cpu extends Cpu {
  static final int INSTRUCTION_SIZE = 4;

  /** FPSR, FPCR and V0 to V31, as in Linux's {@code fpsimd_context}. */
  public static final int FLOATING_POINT_SIZE = 8 + 32 * 16;

  // These are in Unicorn's arm64.h, but the binding does not name them.
  public static final int REG_FPCR = 291;
  public static final int REG_FPSR = 292;

  private static final int TRAP = 0xd42ae0e0; // brk #0x5707
  private static final int PACIA_X0_X1 = 0xdac10020;
  private static final int PACIB_X0_X1 = 0xdac10420;
  private static final int CLREX = 0xd5033f5f;
  private static final int MRS_CNTFRQ = 0xd53be000;
  private static final int MRS_CNTVCT = 0xd53be040;
  private static final int TARGET_REGISTER = 0x1f;
  private static final long NZCV = 0xf000_0000L;
  private static final long COUNTER_HERTZ = 1_000_000_000;
  private static final int VECTOR_SIZE = 16;

  private final long signWithA = addRoutine(assemble(PACIA_X0_X1, TRAP));
  private final long signWithB = addRoutine(assemble(PACIB_X0_X1, TRAP));
  private final long clearExclusive = addRoutine(assemble(CLREX, TRAP));

  public Arm64Cpu(Engine engine, AddressSpace space) {
    super(Isa.ARM64, engine, space, registerIds(), Arm64Const.UC_ARM64_REG_TPIDR_EL0);
    Arm64SystemRegisters.configure(engine);
    Registers registers = registers();
    registers.set(0, Arm64SystemRegisters.SCTLR);
    registers.set(1, addRoutine(assemble(TRAP)));
    call(addRoutine(Arm64SystemRegisters.enterUserMode()));
    registers.set(0, 0);
    registers.set(1, 0);
  }

  private static Map<Integer, Integer> registerIds() {
    Map<Integer, Integer> ids = new HashMap<>();
    for (int n = 0; n <= 28; n++) {
      ids.put(n, Arm64Const.UC_ARM64_REG_X0 + n);
    }
    ids.put(29, Arm64Const.UC_ARM64_REG_X29);
    ids.put(30, Arm64Const.UC_ARM64_REG_X30);
    ids.put(31, Arm64Const.UC_ARM64_REG_SP);
    ids.put(32, Arm64Const.UC_ARM64_REG_PC);
    for (int n = 8; n <= 15; n++) {
      ids.put(64 + n, Arm64Const.UC_ARM64_REG_D0 + n);
    }
    return ids;
  }

  @Override
  public long sign(long pointer, long modifier, SigningKey key) {
    if (key == SigningKey.NONE) {
      return pointer;
    }
    Registers registers = registers();
    long x0 = registers.get(0);
    long x1 = registers.get(1);
    registers.set(0, pointer);
    registers.set(1, modifier);
    call(key == SigningKey.A ? signWithA : signWithB);
    long signed = registers.get(0);
    registers.set(0, x0);
    registers.set(1, x1);
    return signed;
  }

  @Override
  public void clearExclusiveMonitor() {
    call(clearExclusive);
  }

  @Override
  public int systemCallSize() {
    return INSTRUCTION_SIZE;
  }

  @Override
  public byte[] trapInstruction(long pointer) {
    return assemble(TRAP);
  }

  @Override
  public long flags() {
    return engine.read(Arm64Const.UC_ARM64_REG_NZCV) & NZCV;
  }

  @Override
  public void setFlags(long flags) {
    engine.write(Arm64Const.UC_ARM64_REG_NZCV, flags & NZCV);
  }

  @Override
  public byte[] floatingPointState() {
    flushAndInvalidateRegisters();
    ByteBuffer state = GuestMemory.structure(FLOATING_POINT_SIZE);
    state.putInt((int) engine.read(REG_FPSR)).putInt((int) engine.read(REG_FPCR));
    for (int n = 0; state.hasRemaining(); n++) {
      state.put(engine.readWide(Arm64Const.UC_ARM64_REG_Q0 + n, VECTOR_SIZE));
    }
    return GuestMemory.bytesOf(state);
  }

  @Override
  public void setFloatingPointState(byte[] bytes) {
    flushAndInvalidateRegisters();
    ByteBuffer state = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    engine.write(REG_FPSR, state.getInt());
    engine.write(REG_FPCR, state.getInt());
    byte[] vector = new byte[VECTOR_SIZE];
    for (int n = 0; state.hasRemaining(); n++) {
      state.get(vector);
      engine.writeWide(Arm64Const.UC_ARM64_REG_Q0 + n, vector);
    }
  }

  @Override
  public void supplyCounter(long nanoseconds) {
    int instruction = instruction();
    int target = instruction & TARGET_REGISTER;
    boolean zeroRegister = target == TARGET_REGISTER;
    if (!zeroRegister) {
      registers().set(target, instruction - target == MRS_CNTFRQ ? COUNTER_HERTZ : nanoseconds);
    }
    registers().jump(registers().pc() + INSTRUCTION_SIZE);
  }

  @Override
  protected String supportedOptions() {
    return "-march=armv8.3-a or lower (no SVE)";
  }

  @Override
  protected Stop classifyInterrupt(int number) {
    return switch (number) {
      case BindingEngine.EXCP_SWI -> Stop.SYSTEM_CALL;
      case BindingEngine.EXCP_BKPT -> instruction() == TRAP ? Stop.TRAP : Stop.BREAKPOINT;
      // A PC beyond the physical addresses, such as a pointer that failed authentication.
      case BindingEngine.EXCP_PREFETCH_ABORT -> Stop.BAD_JUMP;
      case BindingEngine.EXCP_DATA_ABORT -> Stop.MISALIGNED_ACCESS;
      default -> classifyInvalidInstruction();
    };
  }

  @Override
  protected Stop classifyInvalidInstruction() {
    int instruction = instruction();
    int operation = instruction & ~TARGET_REGISTER;
    if (operation == MRS_CNTVCT || operation == MRS_CNTFRQ) {
      return Stop.COUNTER_READ;
    }
    boolean udf = instruction >>> 16 == 0;
    boolean exceptionOrSystem = instruction >>> 25 == 0b110_1010;
    return udf || exceptionOrSystem ? Stop.ILLEGAL_INSTRUCTION : Stop.UNKNOWN_INSTRUCTION;
  }

  @Override
  protected int instructionsIn(AddressRange code) {
    return (int) code.size() / INSTRUCTION_SIZE;
  }

  private int instruction() {
    return (int) memory.read(registers().pc(), INSTRUCTION_SIZE);
  }
}
