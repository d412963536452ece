package dev.stowaway.emulator.x64;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.dec.ByteArrayCodeReader;
import com.github.icedland.iced.x86.dec.Decoder;
import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Mapping.Origin;
import dev.stowaway.emulator.memory.Pages;
import dev.stowaway.emulator.unicorn.Engine;
import dev.stowaway.emulator.unicorn.SystemEngine;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import unicorn.X86Const;

/** An x86-64 core in ring 3. */
public final class X64Cpu extends Cpu {
  /** The size of an FXSAVE area. */
  public static final int FLOATING_POINT_SIZE = 512;

  // DWARF register numbers.
  public static final int RAX = 0;
  public static final int RDX = 1;
  public static final int RCX = 2;
  public static final int RBX = 3;
  public static final int RSI = 4;
  public static final int RDI = 5;
  public static final int RBP = 6;
  public static final int RSP = 7;
  public static final int RIP = 16;

  private static final int DIVIDE_ERROR = 0;
  private static final int DEBUG = 1;
  private static final int BREAKPOINT = 3;

  /** {@code push es}, which is invalid in 64-bit mode and stops the engine with no callback. */
  static final byte TRAP = 0x06;

  private static final int RDTSC = 0x310f;
  private static final int RDTSCP_PREFIX = 0x010f;
  private static final int RDTSCP_LAST = 0xf9;

  /** How many instructions are kept ready for {@link #runCopy}, each with its trap. */
  private static final int COPIES = 128;

  private static final int COPY_SIZE = Encoding.MAX_LENGTH + 1;

  /** CF, PF, AF, ZF, SF, DF and OF. */
  private static final long USER_FLAGS = 0xcd5;

  /** IF, and the bit that is always set. */
  private static final long FIXED_FLAGS = 0x202;

  /** TSD makes {@code rdtsc} fault so that we can emulate it. OSFXSR and OSXMMEXCPT allow SSE. */
  private static final long CR4 = 1 << 2 | 1 << 9 | 1 << 10;

  // fxsave64 and fxrstor64 [rax]
  private final long saveFloatingPoint = addRoutine(assemble("480fae00"));
  private final long restoreFloatingPoint = addRoutine(assemble("480fae08"));
  private final long copies = addRoutine(new byte[COPIES * COPY_SIZE]);
  private final FloatTraps traps;
  private final FloatUnit floatUnit;
  private boolean inCopy;
  private final long scratch;
  private final long initialContext;

  public X64Cpu(SystemEngine engine, AddressSpace space) {
    super(Isa.X86_64, engine, space, registerIds(), X86Const.UC_X86_REG_FS_BASE);
    scratch = space.layout().cpuScratch();
    space.map(scratch, scratch + Pages.SIZE, Pages.DATA, Origin.anonymous("[cpu]"));
    engine.write(X86Const.UC_X86_REG_CR4, engine.read(X86Const.UC_X86_REG_CR4) | CR4);
    traps = new FloatTraps(engine, space);
    floatUnit = new FloatUnit(engine, traps, this::runCopy);
    engine.onTranslation(traps);
    // A jump to the next instruction starts the engine's reports.
    call(addRoutine(assemble("eb00")));
    setFlags(0);
    setFloatingPointState(initialFloatingPointState());
    initialContext = saveContext();
    engine.keepContext(initialContext);
  }

  /** Empty registers, with every exception masked in the x87 control word and in MXCSR. */
  public static byte[] initialFloatingPointState() {
    ByteBuffer state = GuestMemory.structure(FLOATING_POINT_SIZE);
    return GuestMemory.bytesOf(state.putShort(0, (short) 0x37f).putInt(24, 0x1f80));
  }

  private static byte[] assemble(String hex) {
    return HexFormat.of().parseHex(hex.concat(HexFormat.of().toHexDigits(TRAP)));
  }

  private static Map<Integer, Integer> registerIds() {
    Map<Integer, Integer> ids = new HashMap<>();
    ids.put(RAX, X86Const.UC_X86_REG_RAX);
    ids.put(RDX, X86Const.UC_X86_REG_RDX);
    ids.put(RCX, X86Const.UC_X86_REG_RCX);
    ids.put(RBX, X86Const.UC_X86_REG_RBX);
    ids.put(RSI, X86Const.UC_X86_REG_RSI);
    ids.put(RDI, X86Const.UC_X86_REG_RDI);
    ids.put(RBP, X86Const.UC_X86_REG_RBP);
    ids.put(RSP, X86Const.UC_X86_REG_RSP);
    for (int n = 8; n <= 15; n++) {
      ids.put(n, X86Const.UC_X86_REG_R8 + n - 8);
    }
    ids.put(RIP, X86Const.UC_X86_REG_RIP);
    return ids;
  }

  @Override
  public int systemCallSize() {
    return 2;
  }

  @Override
  public byte[] trapInstruction(long pointer) {
    return new byte[] {TRAP};
  }

  @Override
  public long flags() {
    return (engine.read(X86Const.UC_X86_REG_EFLAGS) & USER_FLAGS) | FIXED_FLAGS;
  }

  @Override
  public void setFlags(long flags) {
    engine.write(X86Const.UC_X86_REG_EFLAGS, (flags & USER_FLAGS) | FIXED_FLAGS);
  }

  @Override
  public byte[] floatingPointState() {
    floatUnit.beforeStore();
    callWithScratch(saveFloatingPoint);
    return memory.readBytes(scratch, FLOATING_POINT_SIZE);
  }

  @Override
  public void setFloatingPointState(byte[] state) {
    memory.writeBytes(scratch, state);
    callWithScratch(restoreFloatingPoint);
    floatUnit.afterLoad();
  }

  @Override
  public void reset() {
    floatUnit.reset();
  }

  @Override
  protected void checkAtStop(Engine.Exit exit) {
    if (!inCopy) {
      floatUnit.checkUnmasked(exit == Engine.Exit.SYSCALL_INSTRUCTION);
    }
  }

  private void callWithScratch(long routine) {
    long rax = registers().get(RAX);
    registers().set(RAX, scratch);
    call(routine);
    registers().set(RAX, rax);
  }

  @Override
  public void supplyCounter(long nanoseconds) {
    Registers registers = registers();
    boolean withProcessorId = memory.read(registers.pc(), 2) != RDTSC;
    registers.set(RAX, Integer.toUnsignedLong((int) nanoseconds));
    registers.set(RDX, nanoseconds >>> Integer.SIZE);
    if (withProcessorId) {
      registers.set(RCX, 0);
    }
    registers.jump(registers.pc() + (withProcessorId ? 3 : 2));
  }

  @Override
  protected String supportedOptions() {
    return "-march=x86-64-v2 or lower (no -march=native or -mavx)";
  }

  @Override
  protected Stop classifyInterrupt(int number) {
    if (number == BREAKPOINT || number == DEBUG) {
      setFlags(flags());
      return Stop.BREAKPOINT;
    }
    clearPendingException();
    if (number == DIVIDE_ERROR) {
      return Stop.DIVIDE_ERROR;
    }
    return readsCounter() ? Stop.COUNTER_READ : Stop.PROTECTION_FAULT;
  }

  /**
   * The core believes that an exception is still being delivered, and would make a double fault of
   * the next one. Only loading a context clears that.
   */
  private void clearPendingException() {
    long flags = flags();
    long threadPointer = threadPointer();
    setFlags(flags);
    byte[] floatingPoint = floatingPointState();
    loadContextKeepingRegisters(initialContext);
    setFloatingPointState(floatingPoint);
    setThreadPointer(threadPointer);
    setFlags(flags);
  }

  @Override
  protected Stop classifyInvalidInstruction() {
    long pc = registers().pc();
    if (memory.read(pc, 1) == TRAP) {
      return Stop.TRAP;
    }
    if (readsCounter()) {
      return Stop.COUNTER_READ;
    }
    byte[] code = traps.codeAt(pc, Encoding.MAX_LENGTH);
    Encoding encoding = Encoding.at(code, 0);
    Correction correction = Correction.of(encoding, code[encoding.length() - 1]);
    if (correction != null) {
      return inCopy ? Stop.ILLEGAL_INSTRUCTION : correct(correction, encoding, code);
    }
    if (traps.dropStale(pc)) {
      return Stop.EMULATED;
    }
    long end = pc + Encoding.MAX_LENGTH;
    end = memory.allows(end, Pages.READ) ? end : Pages.floor(end);
    Instruction instruction = decoder(new AddressRange(pc, end)).decode();
    return switch (instruction.getCode()) {
      case Code.POPCNT_R16_RM16, Code.POPCNT_R32_RM32, Code.POPCNT_R64_RM64 -> {
        PopulationCount.execute(instruction, this, memory);
        yield Stop.EMULATED;
      }
      case Code.INVALID,
          Code.UD2,
          Code.UD1_R32_RM32,
          Code.UD1_R64_RM64,
          Code.UD0_R32_RM32,
          Code.UD0_R64_RM64 ->
          Stop.ILLEGAL_INSTRUCTION;
      default -> Stop.UNKNOWN_INSTRUCTION;
    };
  }

  private Stop correct(Correction correction, Encoding encoding, byte[] code) {
    Registers registers = registers();
    long pc = registers.pc();
    long next = pc + encoding.length();
    long rax = registers.get(RAX);
    byte[] instruction = Arrays.copyOf(code, encoding.length());
    if (encoding.isRipRelative()) {
      // The copy is too far from the operand, so it gets the address in RAX.
      registers.set(RAX, next + (int) memory.read(pc + encoding.modRmOffset() + 1, Integer.BYTES));
      instruction = encoding.relativeToRax(instruction);
    }
    Stop stop = floatUnit.execute(correction, pc, encoding, instruction);
    if (encoding.isRipRelative()) {
      registers.set(RAX, rax);
    }
    registers.jump(stop == Stop.EMULATED || stop == Stop.REQUESTED ? next : pc);
    return stop;
  }

  /** Runs an instruction among our routines, where it has no trap. */
  private Stop runCopy(byte[] instruction) {
    byte[] code = Arrays.copyOf(instruction, instruction.length + 1);
    code[instruction.length] = TRAP;
    long copy = copies + (long) Math.floorMod(Arrays.hashCode(code), COPIES) * COPY_SIZE;
    if (!Arrays.equals(memory.readBytes(copy, code.length), code)) {
      memory.load(copy, ByteBuffer.wrap(code));
    }
    registers().jump(copy);
    inCopy = true;
    try {
      Stop stop;
      do {
        stop = run(NO_BUDGET);
      } while (stop == Stop.PAUSED);
      return stop == Stop.TRAP ? Stop.EMULATED : stop;
    } finally {
      inCopy = false;
    }
  }

  private boolean readsCounter() {
    long pc = registers().pc();
    long opcode = memory.read(pc, 2);
    return opcode == RDTSC || (opcode == RDTSCP_PREFIX && memory.read(pc + 2, 1) == RDTSCP_LAST);
  }

  @Override
  protected int instructionsIn(AddressRange code) {
    Decoder decoder = decoder(code);
    Instruction instruction = new Instruction();
    int count = 0;
    for (; decoder.getIP() < code.end(); count++) {
      decoder.decode(instruction);
    }
    return count;
  }

  private Decoder decoder(AddressRange code) {
    byte[] bytes = memory.readBytes(code.start(), (int) code.size());
    Decoder decoder = new Decoder(Long.SIZE, new ByteArrayCodeReader(bytes));
    decoder.setIP(code.start());
    return decoder;
  }
}
