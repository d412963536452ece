package dev.stowaway.emulator.cpu;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.engine.Engine;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.HotPages;
import dev.stowaway.emulator.memory.Mapping.Origin;
import dev.stowaway.emulator.memory.Pages;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A processor in user mode. Each ISA adds how to start it and what its exceptions mean. */
public abstract class Cpu {
  public static final long NO_BUDGET = 0;

  protected final Engine engine;
  protected final GuestMemory memory;

  private final Isa isa;
  private final AddressSpace space;
  private final RegisterCache registers;
  private final HotPages hotPages;
  private long nextRoutine;
  private boolean exact;
  private @Nullable RegisterCache registersAtFault;
  private long flagsAtFault;
  private @Nullable InstructionCounter counter;

  /** Takes the engine's id for each DWARF register number. */
  protected Cpu(Isa isa, Engine engine, AddressSpace space, Map<Integer, Integer> registerIds) {
    this.isa = isa;
    this.engine = engine;
    this.space = space;
    this.memory = space.memory();
    this.registers = new RegisterCache(engine, registerIds, isa);
    this.hotPages = space.hotPages();
    Origin origin = Origin.anonymous("[cpu]");
    nextRoutine = space.layout().cpuRoutines();
    space.map(nextRoutine, nextRoutine + Pages.SIZE, Pages.CODE, origin);
  }

  /** The bytes of instructions that are 32 bits each. */
  public static byte[] assemble(int... instructions) {
    ByteBuffer code = GuestMemory.structure(instructions.length * Integer.BYTES);
    code.asIntBuffer().put(instructions);
    return GuestMemory.bytesOf(code);
  }

  public final Isa isa() {
    return isa;
  }

  public final Registers registers() {
    return registers;
  }

  /** The PC with its Thumb bit, as {@link Registers#jump} takes it. */
  public final long codePointer() {
    return registers.get(isa.registers().programCounter());
  }

  public final long stackPointer() {
    return registers.get(isa.registers().stackPointer());
  }

  public final void setStackPointer(long value) {
    registers.set(isa.registers().stackPointer(), value);
  }

  /** Runs until something needs the machine, or for at most a budget of instructions. */
  public final Stop run(long budget) {
    if (budget != NO_BUDGET) {
      makeExact();
    }
    if (hotPages.isDue()) {
      hotPages.refresh(stackPointer());
    }
    if (hotPages.isSettling()) {
      hotPages.trustPage(stackPointer());
      // At a landing pad this is the exception, in the part of the heap that the thread is using.
      hotPages.trustPage(registers.get(isa.calls().result()));
    }
    Engine.Exit exit = start(budget);
    if (registersAtFault != null) {
      registers.restore(registersAtFault);
      setFlags(flagsAtFault);
      registersAtFault = null;
    }
    if (counter != null) {
      counter.stoppedAt(codePointer());
    }
    return switch (exit) {
      case PAUSED -> Stop.PAUSED;
      case WATCHED -> Stop.WATCHED;
      case SYSCALL_INSTRUCTION -> Stop.SYSTEM_CALL;
      case BAD_ACCESS -> Stop.BAD_ACCESS;
      case BAD_FETCH -> registers.pc() == faultAddress() ? Stop.BAD_JUMP : Stop.BAD_ACCESS;
      case INTERRUPT -> explainInterrupt((int) engine.detail());
      case INVALID_INSTRUCTION -> explainInvalidInstruction();
    };
  }

  /** The target of the last bad access or jump. */
  public final long faultAddress() {
    return engine.detail();
  }

  /**
   * From now on, a bad access stops with the PC and the flags of its own instruction, and not of
   * its basic block. Unicorn keeps them up to date only under the hook that counts a budget.
   */
  public final void makeExact() {
    if (!exact) {
      exact = true;
      engine.onBadAccess(this::noteFault);
      dropAllTranslations();
    }
  }

  /** Stops with {@link Stop#WATCHED} each time before the instruction at an address. */
  public final void watch(long address) {
    // With a code hook anywhere, Unicorn leaves it to hooks everywhere to keep the PC.
    makeExact();
    if (engine.watch(address)) {
      space.dropTranslations(address, address + 1);
    }
  }

  /** Lets the next run begin with the watched instruction at the PC. */
  public final void passWatch() {
    engine.passOver(registers.pc());
  }

  public final void countInstructions() {
    if (counter == null) {
      counter = new InstructionCounter(this::instructionsIn, space.layout().cpuRoutines());
      engine.onBlock(counter);
      dropAllTranslations();
    }
  }

  public final long instructionCount() {
    return counter == null ? 0 : counter.count();
  }

  /** Saves all of the CPU's state, and returns the handle of the copy. */
  public final long suspend() {
    long context = engine.newContext();
    registers.flush();
    engine.saveContext(context);
    return context;
  }

  /** Takes up a suspended state, whose handle is then spent. */
  public final void resume(long context) {
    loadContext(context);
    engine.releaseContext(context);
  }

  /** Takes up a suspended state, which can be taken up again. */
  public final void loadContext(long context) {
    engine.restoreContext(context);
    registers.forget();
    hotPages.threadChanged();
  }

  /** A copy of the registers of the running state. */
  public final Registers snapshot() {
    return registers.snapshot();
  }

  /** A copy of the registers of a suspended state. */
  public final Registers snapshot(long context) {
    long running = suspend();
    loadContext(context);
    Registers copy = snapshot();
    resume(running);
    return copy;
  }

  /** Signs a pointer with the CPU's own instruction, if it has one. */
  public long sign(long pointer, long modifier, SigningKey key) {
    return pointer;
  }

  /** Makes a pending store-exclusive fail, as entering the kernel does. */
  public void clearExclusiveMonitor() {}

  /** The shortest instruction that stops the CPU at a code pointer with {@link Stop#TRAP}. */
  public abstract byte[] trapInstruction(long pointer);

  /** The size of the system-call instruction at which the CPU has just stopped. */
  public abstract int systemCallSize();

  /** The condition flags, laid out as in a signal frame. */
  public abstract long flags();

  public abstract void setFlags(long flags);

  public abstract long threadPointer();

  public abstract void setThreadPointer(long value);

  /** The floating-point and vector registers, laid out as in a signal frame. */
  public abstract byte[] floatingPointState();

  public abstract void setFloatingPointState(byte[] state);

  /** Carries out the instruction of a {@link Stop#COUNTER_READ}, for a counter of 1 GHz. */
  public abstract void supplyCounter(long nanoseconds);

  /** The compiler options that keep to the instructions that this CPU has. */
  public abstract String supportedOptions();

  protected abstract Stop explainInterrupt(int number);

  protected abstract Stop explainInvalidInstruction();

  protected abstract int instructionsIn(AddressRange code);

  /** Places instructions, which must end in a trap, where {@link #call} can run them. */
  protected final long addRoutine(byte[] code) {
    long address = nextRoutine;
    memory.load(address, ByteBuffer.wrap(code));
    nextRoutine += code.length;
    return address;
  }

  /** Runs a routine, and leaves the PC as it was. */
  protected final void call(long routine) {
    long pc = codePointer();
    registers.jump(routine);
    while (start(NO_BUDGET) == Engine.Exit.PAUSED) {
      // Another thread asked for a stop, which the run loop will see for itself.
    }
    registers.jump(pc);
  }

  /** Replaces all state but the DWARF registers with that of a context. */
  protected final void loadContextKeepingRegisters(long context) {
    RegisterCache kept = registers.snapshot();
    engine.restoreContext(context);
    registers.restore(kept);
  }

  /** Makes the engine's own registers current, for an access that goes around the cache. */
  protected final void uncacheRegisters() {
    registers.flush();
    registers.forget();
  }

  private Engine.Exit start(long budget) {
    // A run with no budget would remove the counting hook from under translated code.
    return engine.run(registers.handOver(), exact && budget == NO_BUDGET ? Long.MAX_VALUE : budget);
  }

  private void noteFault() {
    registersAtFault = registers.snapshot();
    flagsAtFault = flags();
  }

  /** A hook is compiled into translated code, so a new one reaches only new translations. */
  private void dropAllTranslations() {
    space.dropTranslations(0, Long.MAX_VALUE);
  }
}
