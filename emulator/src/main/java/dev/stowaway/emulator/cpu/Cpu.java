package dev.stowaway.emulator.cpu;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Mapping.Origin;
import dev.stowaway.emulator.memory.Pages;
import dev.stowaway.emulator.unicorn.CodeCounter;
import dev.stowaway.emulator.unicorn.Engine;
import dev.stowaway.emulator.unicorn.GuestHooks;
import dev.stowaway.emulator.unicorn.InstructionHook;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A processor. Each ISA's subclass sets it up and classifies its exceptions. */
public abstract class Cpu {
  public static final long NO_BUDGET = 0;

  protected final Engine engine;
  protected final GuestMemory memory;

  private final Isa isa;
  private final AddressSpace space;
  private final RegisterCache registers;
  private final int threadPointerId;
  private final JumpListeners jumpListeners;
  private long nextRoutine;
  private boolean preciseFaults;
  private @Nullable RegisterCache registersAtFault;
  private long flagsAtFault;
  private @Nullable BlockTracker blocks;
  private @Nullable CodeCounter codeCounter;
  private @Nullable InstructionHook instructionHook;
  private boolean counting;
  private long instructions;

  /** {@code registerIds} maps each DWARF register number to the engine's id for it. */
  protected Cpu(
      Isa isa,
      Engine engine,
      AddressSpace space,
      Map<Integer, Integer> registerIds,
      int threadPointerId) {
    this.threadPointerId = threadPointerId;
    this.isa = isa;
    this.engine = engine;
    this.space = space;
    this.memory = space.memory();
    this.registers = new RegisterCache(engine, registerIds, isa);

    jumpListeners = new JumpListeners(engine.hooks(), registers, space, isa);
    Origin origin = Origin.anonymous("[cpu]");
    nextRoutine = space.layout().cpuRoutines();
    space.map(nextRoutine, nextRoutine + Pages.SIZE, Pages.CODE, origin);
  }

  /** Encodes 32-bit instructions as little-endian bytes. */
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

  public final long threadPointer() {
    return engine.read(threadPointerId);
  }

  public final void setThreadPointer(long value) {
    engine.write(threadPointerId, value);
  }

  /** Runs until a trap or a fault, or until it has run {@code budget} instructions. */
  public final Stop run(long budget) {
    if (budget != NO_BUDGET) {
      enablePreciseFaults();
    }
    jumpListeners.beforeRun();
    Engine.Exit exit = start(budget);
    if (registersAtFault != null) {
      registers.restore(registersAtFault);
      setFlags(flagsAtFault);
      registersAtFault = null;
    }
    jumpListeners.afterRun();
    if (blocks != null) {
      blocks.stoppedAt(codePointer());
    }
    checkAtStop(exit);
    return switch (exit) {
      // Unicorn stops at its end address, which is 0, without trying to fetch from there.
      case PAUSED -> registers.pc() == 0 ? Stop.BAD_JUMP : Stop.PAUSED;
      case WATCHED -> Stop.WATCHED;
      case REQUESTED -> Stop.REQUESTED;
      case SYSCALL_INSTRUCTION -> Stop.SYSTEM_CALL;
      case BAD_ACCESS -> Stop.BAD_ACCESS;
      case BAD_FETCH -> registers.pc() == faultAddress() ? Stop.BAD_JUMP : Stop.BAD_ACCESS;
      case INTERRUPT -> classifyInterrupt((int) engine.detail());
      case INVALID_INSTRUCTION -> classifyInvalidInstruction();
    };
  }

  /** Whether the last bad access was a store. */
  public final boolean faultWasStore() {
    return engine.faultWasStore();
  }

  /** The target of the last bad access or jump. */
  public final long faultAddress() {
    return engine.detail();
  }

  /**
   * From now on, a bad access stops with the PC and the flags of its own instruction, and not of
   * its basic block. Unicorn keeps them up to date only under the hook that counts a budget.
   */
  public final void enablePreciseFaults() {
    if (!preciseFaults) {
      preciseFaults = true;
      engine.onBadAccess(this::saveStateAtFault);
      dropAllTranslations();
    }
  }

  /** Stops with {@link Stop#WATCHED} each time before the instruction at an address. */
  public final void watch(long address) {
    enableCodeHooks();
    engine.hooks().breakAt(address);
  }

  public final JumpListeners jumpListeners() {
    return jumpListeners;
  }

  /**
   * Runs a listener before each store to a range, and before each load if wanted. The first call of
   * a run must come while the CPU is stopped.
   */
  public final void listenOn(
      AddressRange range, boolean loads, GuestHooks.AccessListener listener) {
    enableAccessHooks();
    engine
        .hooks()
        .listenOn(
            range,
            loads,
            (address, size, stored) -> whileRunning(() -> listener.before(address, size, stored)));
  }

  /** Lets a listener end the run of the CPU with {@link Stop#REQUESTED}. */
  public final void stopAfterInstruction() {
    engine.hooks().stopAfter(registers.pc());
  }

  /** Must first be called while the CPU is stopped, if a listener is to stop it or hook memory. */
  public final void enableCodeHooks() {
    // Once there is any code hook, Unicorn keeps the PC exact only under a hook on all code.
    enablePreciseFaults();
    if (engine.hooks().enableCode()) {
      dropAllTranslations();
    }
  }

  /** Numbers the guest's instructions for a debugger, which may then hook memory at any time. */
  public final InstructionHook hookInstructions(LongConsumer listener) {
    enableAccessHooks();
    instructionHook = new InstructionHook(engine, listener);
    dropAllTranslations();
    return instructionHook;
  }

  private void enableAccessHooks() {
    enableCodeHooks();
    if (engine.hooks().enableAccesses()) {
      dropAllTranslations();
    }
  }

  /** The registers that a listener has read are out of date as soon as the CPU goes on. */
  private void whileRunning(Runnable listener) {
    try {
      listener.run();
    } finally {
      registers.invalidate();
    }
  }

  /** Lets the next run execute the watched instruction at the PC without stopping. */
  public final void stepOverWatch() {
    engine.hooks().stepOver(registers.pc());
  }

  /** Reports each basic block from now on. The CPU must be stopped. */
  public final void observeBlocks(BlockObserver observer) {
    if (blocks == null) {
      BlockTracker tracker = new BlockTracker(space.layout().cpuRoutines());
      blocks = tracker;
      engine.onBlock(
          (address, size) -> {
            tracker.enter(address, size);
            registers.invalidate();
            engine.hooks().beforeBlock(isa.instructionAddress(address));
          });
      engine.hooks().yieldToHookOnAllBlocks();
      dropAllTranslations();
    }
    blocks.add(observer);
  }

  public final void countInstructions() {
    if (!counting) {
      counting = true;
      observeBlocks(code -> instructions += instructionsIn(code));
    }
  }

  /**
   * Roughly how many instructions have run since the last call: one for every four bytes of code.
   * Counting starts with the first call, for which the CPU must be stopped.
   */
  public final long estimateInstructions() {
    if (codeCounter == null) {
      codeCounter = new CodeCounter(engine);
      dropAllTranslations();
    }
    return codeCounter.take() / Integer.BYTES;
  }

  public final long instructionCount() {
    return instructions;
  }

  /** Saves all of the CPU's state, and returns the handle of the copy. */
  public final long saveContext() {
    registers.flush();
    return engine.saveContext();
  }

  /** Restores a saved context and frees it. */
  public final void restoreContext(long context) {
    loadContext(context);
    engine.releaseContext(context);
  }

  /** Restores a saved context and keeps it for later use. */
  public final void loadContext(long context) {
    engine.restoreContext(context);
    registers.invalidate();
  }

  /** A copy of the current registers. */
  public final Registers snapshot() {
    return registers.snapshot();
  }

  /** A copy of the registers in a saved context. */
  public final Registers snapshot(long context) {
    long running = saveContext();
    loadContext(context);
    Registers copy = snapshot();
    restoreContext(running);
    return copy;
  }

  /** Returns the end of a run that has stopped with {@link Stop#UNKNOWN_INSTRUCTION}. */
  public final RunEnded unknownInstruction(CodeMap code) {
    return RunEnded.unsupported(
        "the emulated CPU lacks the instruction at 0x%x in %s; compile with %s"
            .formatted(registers.pc(), code.nameAt(registers.pc()), supportedOptions()));
  }

  /** Signs a pointer with the CPU's own instruction, if it has one. */
  public long sign(long pointer, long modifier, SigningKey key) {
    return pointer;
  }

  /** Makes a pending store-exclusive fail, as entering the kernel does. */
  public void clearExclusiveMonitor() {}

  /** Forgets what it has learnt of a program, before another runs. */
  public void reset() {}

  /** Ends the run if the engine has done something that no program may rely on. */
  protected void checkAtStop(Engine.Exit exit) {}

  /** The shortest instruction that stops the CPU at a code pointer with {@link Stop#TRAP}. */
  public abstract byte[] trapInstruction(long pointer);

  /** The size of the system-call instruction at which the CPU has just stopped. */
  public abstract int systemCallSize();

  /** The condition flags, laid out as in a signal frame. */
  public abstract long flags();

  public abstract void setFlags(long flags);

  /** The floating-point and vector registers, laid out as in a signal frame. */
  public abstract byte[] floatingPointState();

  public abstract void setFloatingPointState(byte[] state);

  /** Carries out the instruction of a {@link Stop#COUNTER_READ}, for a counter of 1 GHz. */
  public abstract void supplyCounter(long nanoseconds);

  /** The compiler options that avoid the instructions that this CPU lacks. */
  protected abstract String supportedOptions();

  protected abstract Stop classifyInterrupt(int number);

  protected abstract Stop classifyInvalidInstruction();

  protected abstract int instructionsIn(AddressRange code);

  /** Stores code for {@link #call} and returns its address. The code must end in a trap. */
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
    if (instructionHook == null) {
      finishRoutine();
    } else {
      instructionHook.without(this::finishRoutine);
    }
    registers.jump(pc);
  }

  private void finishRoutine() {
    while (start(NO_BUDGET) == Engine.Exit.PAUSED) {
      // Another thread asked for a stop, which the run loop will see for itself.
    }
  }

  /** Replaces all state but the DWARF registers with that of a context. */
  protected final void loadContextKeepingRegisters(long context) {
    RegisterCache kept = registers.snapshot();
    engine.restoreContext(context);
    registers.restore(kept);
  }

  /** Must come before any access to the engine's registers that bypasses the cache. */
  public final void flushAndInvalidateRegisters() {
    registers.flush();
    registers.invalidate();
  }

  private Engine.Exit start(long budget) {
    space.syncEngine();
    // A run with no budget would remove the counting hook from under translated code.
    return engine.run(
        registers.flushForRun(), preciseFaults && budget == NO_BUDGET ? Long.MAX_VALUE : budget);
  }

  private void saveStateAtFault() {
    registersAtFault = registers.snapshot();
    flagsAtFault = flags();
  }

  /** Hooks are compiled into translated code, so a new hook needs the code translated again. */
  private void dropAllTranslations() {
    space.dropTranslations(0, Long.MAX_VALUE);
  }
}
