package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.emulator.Control;
import dev.stowaway.emulator.Controller;
import dev.stowaway.emulator.InstructionBudget;
import dev.stowaway.emulator.Relay;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.SchedulingPolicy;
import dev.stowaway.emulator.Supervisor;
import dev.stowaway.emulator.breaker.Breakers;
import dev.stowaway.emulator.breaker.WaitPoller;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.linux.BreakerWaits;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.Mapping;
import dev.stowaway.emulator.memory.Pages;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A core with memory and a debugger attached. It has one thread and takes no exception: a fault
 * ends the run as the like signal would on Linux, and what is not modelled ends it by name.
 */
final class Board implements Supervisor {
  static final int SIGPIPE = 13;
  private static final int SIGILL = 4;
  private static final int SIGTRAP = 5;
  private static final int SIGBUS = 7;
  private static final int SIGSEGV = 11;

  private static final int BKPT_SEMIHOSTING = 0xbeab;
  static final int THREAD = 1;

  private final Parts machine;
  private final CortexMCpu cpu;
  private final MemoryMap memory;
  private final AddressSpace space;
  private final long threadStorage;
  private @Nullable Semihosting semihosting;
  private @Nullable InterruptControl control;

  private final InstructionBudget allowance = new InstructionBudget();

  Board(Parts machine) {
    this.machine = machine;
    cpu = (CortexMCpu) machine.cpu();
    space = machine.space();
    memory = new MemoryMap(space);
    threadStorage = space.mapForRuntime(Guest.THREAD_STORAGE_SIZE, Pages.DATA);
  }

  @Override
  public void execute(Path path, ElfImage image) {
    memory.load(image);
    VectorTable vectors = VectorTable.of(image);
    memory.provide(image, vectors.stackPointer() - 1, 1);
    machine.objects().add(new MappedElf(image, 0), image.name());

    long heap = image.extent().end();
    long heapEnd = space.mappingAt(heap).map(Mapping::end).orElse(heap);
    semihosting = new Semihosting(machine, new AddressRange(heap, heapEnd));
    cpu.setStackPointer(vectors.stackPointer());
    cpu.registers().set(Arm.LR, 0);
    cpu.registers().jump(vectors.reset());
    // An access to a register is run again, or named, so its instruction must be known.
    cpu.makeExact();
  }

  @Override
  public void handle(Stop stop) {
    long pc = cpu.registers().pc();
    allowance.spend(stop == Stop.PAUSED ? budget() : TRAP_COST);
    switch (stop) {
      case BREAKPOINT -> breakpoint(pc);
      case BAD_ACCESS -> access(cpu.faultAddress());
      case BAD_JUMP -> throw fault(SIGSEGV, pc);
      case MISALIGNED_ACCESS -> throw fault(SIGBUS, pc);
      case SYSTEM_CALL -> throw notModelled("executed svc", "exception handlers");
      case PAUSED, EMULATED -> refuseToWait();
      case UNKNOWN_INSTRUCTION -> throw RunEnded.lacksInstruction(cpu, machine.objects().code());
      default -> throw fault(SIGILL, pc);
    }
  }

  private void breakpoint(long pc) {
    if (space.memory().read(pc, Short.BYTES) != BKPT_SEMIHOSTING) {
      throw fault(SIGTRAP, pc);
    }
    Registers registers = cpu.registers();
    registers.set(0, Objects.requireNonNull(semihosting).call(registers.get(0), registers.get(1)));
    registers.jump(cpu.codePointer() + Short.BYTES);
    if (control != null) {
      control.afterSemihosting();
    }
  }

  private void access(long address) {
    if (!MemoryMap.isInertRegister(address)) {
      segmentationFault(address);
      return;
    }
    // The page is memory for one instruction, so that any other register in it is still noticed.
    long page = MemoryMap.SYSTEM_CONTROL_PAGE;
    space.protect(page, page + Pages.SIZE, Pages.DATA);
    Stop stop = cpu.run(1);
    space.protect(page, page + Pages.SIZE, Pages.NONE);
    if (stop == Stop.BAD_ACCESS) {
      segmentationFault(cpu.faultAddress());
    }
  }

  private void refuseToWait() {
    machine.checkStop().run();
    if (cpu.isWaiting()) {
      throw notModelled("waits for an interrupt", "interrupts");
    }
  }

  @Override
  public long loadAddress(long address) {
    return memory.loadAddress(address);
  }

  @Override
  public void segmentationFault(long address) {
    throw MemoryMap.peripheralAt(address)
        .map(what -> notModelled("touched %s at 0x%x".formatted(what, address), "peripherals"))
        .orElseGet(() -> fault(SIGSEGV, address));
  }

  private RunEnded notModelled(String deed, String missing) {
    long pc = cpu.registers().pc();
    return RunEnded.unsupported(
        "%s %s (pc 0x%x), and the board models no %s; build the program without that code (see docs/arm.md)"
            .formatted(machine.objects().code().nameAt(pc), deed, pc, missing));
  }

  private RunEnded fault(int signal, long address) {
    return RunEnded.with(killed(machine, signal, address));
  }

  static Outcome killed(Parts machine, int signal, long address) {
    long pc = machine.cpu().registers().pc();
    machine.events().accept(new MachineEvent.Signal(signal, pc, 0));
    return new Outcome.Killed(signal, pc, address, machine.objects().code().nameAt(pc));
  }

  @Override
  public void limitInstructions(long instructions) {
    allowance.limit(instructions);
  }

  @Override
  public void spendInstructions(long instructions) {
    allowance.spend(instructions);
  }

  @Override
  public void chargeTrap() {
    allowance.spend(TRAP_COST);
  }

  @Override
  public boolean dispatch() {
    allowance.check();
    if (control != null) {
      control.finishHandler();
    }
    return true;
  }

  @Override
  public long budget() {
    return allowance.rest();
  }

  @Override
  public BreakerWaits useBreakers(Breakers breakers, WaitPoller poller) {
    throw new StowawayException(
        "the interrupts of stowaway.h need Linux; build the program for arm instead of cortex-m");
  }

  @Override
  public Control controlWith(Controller controller, Relay relay) {
    control = new InterruptControl(machine, controller, relay);
    return control;
  }

  @Override
  public int threadId() {
    return THREAD;
  }

  @Override
  public long threadStorage() {
    return threadStorage;
  }

  @Override
  public List<Integer> threads() {
    return List.of(THREAD);
  }

  @Override
  public Registers registersOf(int thread) {
    if (thread != THREAD) {
      throw new IllegalArgumentException("no thread " + thread);
    }
    return cpu.snapshot();
  }

  // With one thread there is nothing to schedule, and no deadlock to describe.

  @Override
  public void onThreadStart(Runnable handler) {}

  @Override
  public void scheduleWith(SchedulingPolicy policy) {}

  @Override
  public void backtraceWith(Function<Registers, List<String>> backtrace) {}

  @Override
  public void markProgress() {}
}
