package dev.stowaway.simulator.debug;

import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.debug.DebugPort;
import dev.stowaway.emulator.debug.RegisterSet.Kind;
import dev.stowaway.emulator.debug.RegisterSet.Register;
import dev.stowaway.simulator.observe.AbiObserver;
import dev.stowaway.simulator.observe.GuestFrame;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.traces.state.TraceState;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * A stopped run as gdb is shown it, which is without the simulator's traps and with its true return
 * addresses.
 */
final class Inferior {
  private static final int LONGEST_TRAP = 4;

  private final Run run;
  private final DebugPort port;
  private final TraceState events;
  private final Isa isa;
  private final AbiObserver observer;
  private final byte[] auxiliaryVector;

  private Optional<Prologue> prologue = Optional.empty();

  /** The run must not have begun. */
  Inferior(Run run, DebugPort port, TraceState events) {
    this.events = events;
    this.run = run;
    this.port = port;
    isa = run.guest().isa();
    observer = run.runtime().observer();
    auxiliaryVector = isa == Isa.CORTEX_M ? new byte[0] : readAuxiliaryVector();
  }

  Run run() {
    return run;
  }

  DebugPort port() {
    return port;
  }

  Isa isa() {
    return isa;
  }

  int runningThread() {
    return run.guest().threadId();
  }

  List<Integer> threads() {
    return run.machine().threads();
  }

  ByteBuffer auxiliaryVector() {
    return ByteBuffer.wrap(auxiliaryVector);
  }

  /** Whether the PC is in the code of a runtime in Java, to which the guest's functions return. */
  boolean isInRuntime() {
    return MappedElf.at(run.guest().code(), port.pc()).isEmpty();
  }

  /** The call at whose first instruction the running thread stands. */
  Steps.Call callHere() {
    Registers registers = run.guest().registers();
    OptionalInt link = isa.calls().linkRegister();
    long stackPointer = port.stackPointer();
    long returnAddress =
        isa.stripSignature(link.isPresent() ? registers.get(link.getAsInt()) : word(stackPointer));
    if (!run.guest().isExecutable(returnAddress)) {
      // A handler that ends in a tail call has passed on its slot's record.
      returnAddress =
          observer.framesOf(registers, 1).stream()
              .mapToLong(GuestFrame::returnAddress)
              .findFirst()
              .orElse(0);
    }
    return new Steps.Call(
        port.position(), runningThread(), stackPointer, isa.instructionAddress(returnAddress));
  }

  /**
   * The breakpoint that the next instruction hits. No instruction of an intercepted function runs,
   * so its call hits the first breakpoint in it.
   */
  OptionalLong breakpointHere(NavigableSet<Long> breakpoints) {
    long pc = port.pc();
    long end =
        port.isIntercepted(pc)
            ? run.guest().code().symbolAt(pc).map(each -> pc + each.size()).orElse(pc)
            : pc;
    Long first = breakpoints.ceiling(pc);
    return first != null && (first == pc || first < end)
        ? OptionalLong.of(first)
        : OptionalLong.empty();
  }

  /** Shows the running thread at its PC, or at a later address of an intercepted function. */
  void showAt(long address) {
    prologue =
        address == port.pc()
            ? Optional.empty()
            : Optional.of(new Prologue(run.guest(), port, address));
  }

  Optional<Prologue> prologue() {
    return prologue;
  }

  /** gdb has written a register, and must read back what it wrote. */
  void showReal(Register register) {
    prologue = prologue.filter(unused -> register.kind() != Kind.PROGRAM_COUNTER);
    prologue.ifPresent(each -> each.writtenSince.add(register));
  }

  List<byte[]> registers(int thread) {
    List<byte[]> values = new ArrayList<>(port.read(thread));
    if (thread == runningThread()) {
      prologue.ifPresent(each -> each.apply(port.registers(), values));
    }
    return values;
  }

  /**
   * gdb reads stacks through a cache of 64-byte lines, and a value that it prints or watches by
   * itself. So a backtrace gets the words that a runtime has displaced, and the user what is there.
   */
  byte[] memory(long address, int length) {
    byte[] bytes = port.read(address, length);
    if (bytes.length == 0) {
      // gdb needs FPCCR to pass an exception frame of a Cortex-M.
      return port.peek(address, length);
    }
    if (length > isa.wordSize()) {
      displacedWords()
          .forEach((at, word) -> overlay(bytes, at - address, bytes(word, isa.wordSize())));
    }
    prologue.ifPresent(
        each -> each.words.forEach((at, word) -> overlay(bytes, at - address, word)));
    for (long at = address - LONGEST_TRAP + 1; at - address < bytes.length; at++) {
      if (port.isIntercepted(at)) {
        overlay(bytes, at - address, untrapped(at));
      }
    }
    return bytes;
  }

  /** What the program had put in each word that a runtime has borrowed. */
  Map<Long, Long> displacedWords() {
    Map<Long, Long> displaced = new HashMap<>();
    for (TraceState.LiveRecord record : events.records()) {
      if (record.slot() != 0 && events.recordIn(word(record.slot())).isPresent()) {
        // The oldest record of a word has what the program put there.
        displaced.putIfAbsent(record.slot(), record.displaced());
      }
    }
    // A runtime in the guest reports no records.
    observer.borrowedSlots(this::word).forEach(displaced::putIfAbsent);
    return displaced;
  }

  long word(long address) {
    return ByteBuffer.wrap(Arrays.copyOf(port.read(address, isa.wordSize()), Long.BYTES))
        .order(ByteOrder.LITTLE_ENDIAN)
        .getLong();
  }

  private byte[] untrapped(long address) {
    return MappedElf.at(run.guest().code(), address)
        .map(elf -> elf.image().memory().read(address - elf.bias(), LONGEST_TRAP))
        .map(original -> bytes(original, LONGEST_TRAP))
        .orElse(new byte[LONGEST_TRAP]);
  }

  /** It follows the arguments and the environment (System V x86-64 psABI, section 3.4.1). */
  private byte[] readAuxiliaryVector() {
    int size = isa.wordSize();
    long stackPointer = run.guest().registers().get(isa.registers().stackPointer());
    long start = stackPointer + (word(stackPointer) + 2) * size;
    while (word(start) != 0) {
      start += size;
    }
    start += size;
    int length = 0;
    while (word(start + length) != 0) {
      length += 2 * size;
    }
    return port.read(start, length + 2 * size);
  }

  private static void overlay(byte[] bytes, long offset, byte[] patch) {
    for (int i = 0; i < patch.length; i++) {
      if (offset + i >= 0 && offset + i < bytes.length) {
        bytes[(int) (offset + i)] = patch[i];
      }
    }
  }

  static byte[] bytes(long value, int size) {
    byte[] bytes = new byte[Long.BYTES];
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putLong(value);
    return Arrays.copyOf(bytes, size);
  }
}
