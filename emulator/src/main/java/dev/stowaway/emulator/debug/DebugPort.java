package dev.stowaway.emulator.debug;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.debug.RegisterSet.Kind;
import dev.stowaway.emulator.debug.RegisterSet.Register;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Pages;
import dev.stowaway.emulator.platform.Platform;
import dev.stowaway.emulator.unicorn.Engine;
import dev.stowaway.emulator.unicorn.GuestHooks;
import dev.stowaway.emulator.unicorn.InstructionHook;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/**
 * A debugger's hold on a machine. Each {@link Moment} of a run has a position, which counts from 1
 * and is the same in every run. The debugger is called inside the engine's hook and waits there, so
 * no slice or timer ends any earlier for it.
 *
 * <p>It hears of the positions that it asks for, and always of signals, of intercepted calls, of
 * the end, and of the first instruction after each stop of the CPU.
 */
public final class DebugPort {
  private static final int IT = 0xbf;
  private static final int LONGEST_IT_BLOCK = 4;
  private static final int FIRST_WIDE = 0xe800;

  private final Engine engine;
  private final Cpu cpu;
  private final AddressSpace space;
  private final Platform platform;
  private final LongPredicate intercepted;
  private final Consumer<Moment> debugger;
  private final InstructionHook hook;
  private final List<Register> registers;
  private final Register pcRegister;
  private final Register spRegister;
  private long reported;

  /** The running thread's PC, which reaches the engine only when the debugger returns. */
  private long pc;

  private boolean statusWritten;
  private boolean signalDiscarded;
  private boolean inHook;

  /** Must be made before the run. */
  public DebugPort(
      Engine engine,
      Platform.Parts parts,
      Platform platform,
      LongPredicate intercepted,
      Consumer<Moment> debugger) {
    this.engine = engine;
    this.cpu = parts.cpu();
    this.space = parts.space();
    this.platform = platform;
    this.intercepted = intercepted;
    this.debugger = debugger;
    registers = RegisterSet.of(cpu.isa());
    pcRegister = register(Kind.PROGRAM_COUNTER);
    spRegister = register(Kind.STACK_POINTER);
    hook = cpu.hookInstructions(this::beforeInstruction);
    platform.filterSignals(this::beforeSignal);
  }

  public long position() {
    return hook.count();
  }

  /** Asks to hear of every position from one on. Any thread may ask. */
  public void reportFrom(long position) {
    hook.callFrom(position);
  }

  /** Asks to hear of the instructions at an address too. It may hear of more. */
  public void reportAt(long address) {
    hook.callAt(address);
  }

  public void clearAddresses() {
    hook.clearAddresses();
  }

  /** Reports the guest's own accesses that begin in a range, until the run is over. */
  public void listenOn(AddressRange range, GuestHooks.AccessListener listener) {
    cpu.listenOn(range, true, listener);
  }

  /** Whether a function in Java runs in place of the instruction at an address. */
  public boolean isIntercepted(long address) {
    return intercepted.test(address);
  }

  public List<Register> registers() {
    return registers;
  }

  public Register register(Kind kind) {
    return registers.stream().filter(each -> each.kind() == kind).findFirst().orElseThrow();
  }

  /** Where the running thread stands. */
  public long pc() {
    return pc;
  }

  public long stackPointer() {
    return engine.read((int) spRegister.id());
  }

  public long threadPointer(int thread) {
    return asThread(thread, cpu::threadPointer);
  }

  /** A thread's registers, in the order of {@link #registers}, as little-endian bytes. */
  public List<byte[]> read(int thread) {
    return asThread(
        thread,
        () -> registers.stream().map(each -> read(each, thread == platform.threadId())).toList());
  }

  /** Changes a register of the running thread. */
  public void write(Register register, byte[] bytes) {
    cpu.flushAndInvalidateRegisters();
    if (register.size() > Long.BYTES) {
      engine.writeWide((int) register.id(), bytes);
      return;
    }
    long value = GuestMemory.structure(Long.BYTES).put(bytes).getLong(0);
    if (register.kind() == Kind.PROGRAM_COUNTER) {
      pc = cpu.isa().instructionAddress(value);
    } else if (register.kind() != Kind.FIXED) {
      engine.write((int) register.id(), value);
      statusWritten |= register.kind() == Kind.STATUS;
    }
  }

  /** The thread is back at an instruction of which the machine's listeners have already heard. */
  public void resumeInstruction() {
    cpu.jumpListeners().skipArrival(pc, stackPointer());
    engine.hooks().stepOver(pc);
  }

  /**
   * Whether the next instruction is one of a Thumb IT block. Translated code holds the block's
   * state and runs to its end, so the thread cannot be moved (Armv7-M ARM, A7.3 and A7.7.38).
   */
  public boolean isInItBlock() {
    if (!inHook || (engine.read((int) pcRegister.id()) & cpu.isa().modeBits()) == 0) {
      return false;
    }
    long at = pc;
    for (int distance = 1; distance <= LONGEST_IT_BLOCK; distance++) {
      at -= startsInstruction(at - Short.BYTES) ? Short.BYTES : Integer.BYTES;
      int mask = halfword(at) & 0xf;
      if (halfword(at) >> Byte.SIZE == IT && mask != 0) {
        return distance <= LONGEST_IT_BLOCK - Integer.numberOfTrailingZeros(mask);
      }
    }
    return false;
  }

  /** A halfword that cannot begin a 32-bit instruction always ends one of either size (A5.1). */
  private boolean startsInstruction(long address) {
    boolean starts = true;
    for (long at = address - Short.BYTES; halfword(at) >= FIRST_WIDE; at -= Short.BYTES) {
      starts = !starts;
    }
    return starts;
  }

  private int halfword(long address) {
    byte[] bytes = Arrays.copyOf(read(address, Short.BYTES), Short.BYTES);
    return Byte.toUnsignedInt(bytes[0]) | Byte.toUnsignedInt(bytes[1]) << Byte.SIZE;
  }

  /** As many bytes as are mapped from an address on, whatever their protection. */
  public byte[] read(long address, int length) {
    long mapped = 0;
    while (mapped < length && space.mappingAt(address + mapped).isPresent()) {
      mapped = Pages.floor(address + mapped) + Pages.SIZE - address;
    }
    return space.memory().dump(address, (int) Math.min(mapped, length));
  }

  /** As many bytes of device registers as can be read from an address on, with no effect. */
  public byte[] peek(long address, int length) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (long at = address; bytes.size() < length; at++) {
      OptionalInt word = platform.peek(at & -Integer.BYTES);
      if (word.isEmpty()) {
        break;
      }
      bytes.write(word.getAsInt() >> (at % Integer.BYTES * Byte.SIZE));
    }
    return bytes.toByteArray();
  }

  /** Changes memory that is mapped, whatever its protection. */
  public void write(long address, byte[] bytes) {
    space.memory().load(address, ByteBuffer.wrap(bytes));
  }

  /** At a {@link Moment.Signal}, says whether the thread goes on without it. */
  public void discardSignal(boolean discard) {
    signalDiscarded = discard;
  }

  /** Sends a signal to the running thread, which gets it after at most one more instruction. */
  public void raise(int number) {
    platform.raise(number);
    if (inHook) {
      engine.hooks().stopAfter(pc);
    }
  }

  /** The machine is about to run the CPU. */
  public void beforeRun() {
    hook.callFrom(0);
  }

  /** The CPU has stopped. Returns what for, now that the debugger may have moved it. */
  public Stop afterRun(Stop stop) {
    if (stop == Stop.WATCHED || stop == Stop.REQUESTED) {
      // The instruction was counted, and did not run.
      hook.addToCount(-1);
    }
    if (stop == Stop.TRAP && report(new Moment.Instruction(), stoppedPc())) {
      hook.addToCount(-1);
      return Stop.EMULATED;
    }
    return stop;
  }

  /** The run is over, and its memory can still be read. */
  public void ended(Outcome outcome) {
    hook.addToCount(1);
    report(new Moment.End(outcome), stoppedPc());
  }

  private void beforeInstruction(long address) {
    inHook = true;
    if (report(new Moment.Instruction(), address)) {
      // The engine leaves the block, and counts the instruction at the new PC.
      hook.addToCount(-1);
    }
    inHook = false;
  }

  private boolean beforeSignal(int number, byte[] info) {
    hook.addToCount(1);
    signalDiscarded = false;
    report(new Moment.Signal(number, ByteBuffer.wrap(info)), stoppedPc());
    return !signalDiscarded;
  }

  private long stoppedPc() {
    long address = cpu.registers().pc();
    cpu.flushAndInvalidateRegisters();
    return address;
  }

  /** Calls the debugger once for each position, and returns whether the PC was written. */
  private boolean report(Moment moment, long address) {
    if (position() <= reported) {
      return false;
    }
    reported = position();
    pc = address;
    statusWritten = false;
    debugger.accept(moment);
    cpu.flushAndInvalidateRegisters();
    // Translated code may hold the flags, and is specific to the Thumb state.
    boolean moved = pc != address || statusWritten;
    if (moved) {
      if (inHook && pc == address) {
        resumeInstruction();
      }
      int id = (int) pcRegister.id();
      engine.write(id, pc | (engine.read(id) & cpu.isa().modeBits()));
    }
    return moved;
  }

  private byte[] read(Register register, boolean running) {
    if (register.size() > Long.BYTES) {
      return engine.readWide((int) register.id(), register.size());
    }
    long value = register.kind() == Kind.FIXED ? register.id() : engine.read((int) register.id());
    if (register.kind() == Kind.PROGRAM_COUNTER) {
      value = running ? pc : cpu.isa().instructionAddress(value);
    }
    byte[] bytes = GuestMemory.bytesOf(GuestMemory.structure(Long.BYTES).putLong(value));
    return Arrays.copyOf(bytes, register.size());
  }

  private <T> T asThread(int thread, Supplier<T> reader) {
    if (thread == platform.threadId()) {
      return reader.get();
    }
    long running = cpu.saveContext();
    cpu.loadContext(platform.contextOf(thread));
    T result = reader.get();
    cpu.restoreContext(running);
    return result;
  }
}
