package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.abi.isa.CortexMException;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.arm.CortexMCpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.memory.AddressLayout;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Mapping;
import dev.stowaway.emulator.memory.Pages;
import dev.stowaway.emulator.platform.Controller;
import dev.stowaway.emulator.platform.InstructionBudget;
import dev.stowaway.emulator.platform.Platform;
import dev.stowaway.emulator.platform.SignalControl;
import dev.stowaway.emulator.platform.TickControl;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Cortex-M core with its exceptions, memory, a few devices and semihosting. It has one thread: an
 * RTOS's tasks are only stacks to it. What is not modelled ends the run with a message that names
 * it.
 */
public final class Board implements Platform {
  /** The machine's own code must be executable, so it goes at the end of the external RAM. */
  public static final AddressLayout LAYOUT =
      new AddressLayout(0, MemoryMap.RESERVED, 0, 0x9fff_0000L);

  private static final int BKPT_SEMIHOSTING = 0xbeab;
  private static final int THREAD = 1;

  /** How often a handler is stopped to see whether it is in an endless loop. */
  private static final long HANDLER_SLICE = 100_000;

  private static final int NOP = 0xbf00;
  private static final int BRANCH_TO_ITSELF = 0xe7fe;

  private final Parts machine;
  private final CortexMCpu cpu;
  private final MemoryMap memory;
  private final long threadStorage;
  private final BoardConsole console;
  private final Peripherals devices;
  private final Tasks tasks;
  private final Exceptions exceptions;
  private @Nullable Semihosting semihosting;
  private @Nullable InterruptControl control;
  private long charged;

  /** The event register of {@code wfe} (Armv7-M ARM, B1.5.18). */
  private boolean event;

  public Board(Parts machine) {
    this.machine = machine;
    cpu = (CortexMCpu) machine.cpu();
    memory = new MemoryMap(machine.space());
    threadStorage = machine.space().mapForRuntime(Guest.THREAD_STORAGE_SIZE, Pages.DATA);
    console = new BoardConsole(machine);
    devices = new Peripherals(cpu, console);
    tasks = new Tasks(cpu, machine.events());
    exceptions = new Exceptions(machine, devices, tasks);
    charged = cpu.instructions();
  }

  @Override
  public void load(Path path, ElfImage image) {
    memory.load(image);
    VectorTable vectors = VectorTable.of(image);
    memory.provide(image, vectors.stackPointer() - 1, 1);
    machine.objects().add(new MappedElf(image, 0), image.name());

    long heap = image.extent().end();
    long heapEnd = machine.space().mappingAt(heap).map(Mapping::end).orElse(heap);
    semihosting = new Semihosting(machine, console, new AddressRange(heap, heapEnd));
    devices.system.setVectorTable(memory.loadAddress(vectors.address()));
    cpu.setStackPointer(vectors.stackPointer());
    cpu.registers().set(Arm.LR, 0);
    cpu.registers().jump(vectors.reset());
    // A fault's handler needs the exact PC, and the clock needs every instruction counted.
    cpu.enablePreciseFaults();
  }

  @Override
  public boolean dispatch(IntPredicate hasSuspendedCall) {
    machine.budget().spend(cpu.instructions() - charged);
    charged = cpu.instructions();
    machine.budget().check();
    devices.update();
    if (devices.system.isResetRequested()) {
      throw notModelled("asked for a reset", "resets");
    }
    while (exceptions.isReturning()) {
      returnFromHandler();
    }
    exceptions.takePending();
    return true;
  }

  /**
   * The engine does not stop when a mask is lowered, so while only a mask holds an exception back,
   * the core runs one instruction at a time.
   */
  @Override
  public long budget() {
    long slice = devices.nvic.activeCount() == 0 ? Long.MAX_VALUE : HANDLER_SLICE;
    return machine
        .budget()
        .within(isHeldByMask() ? 1 : Math.min(slice, devices.cyclesToDeadline()));
  }

  @Override
  public void handle(Stop stop) {
    if (stop == Stop.PAUSED || stop == Stop.EMULATED) {
      paused();
      return;
    }
    chargeTrap();
    devices.uart.flush();
    long pc = cpu.registers().pc();
    switch (stop) {
      case BREAKPOINT, TRAP -> breakpoint(pc);
      case BAD_ACCESS -> badAccess(cpu.faultAddress());
      case BAD_JUMP -> badJump(pc);
      case MISALIGNED_ACCESS -> exceptions.fault(Fault.UNALIGNED, pc);
      case SYSTEM_CALL -> exceptions.supervisorCall();
      case UNKNOWN_INSTRUCTION -> throw cpu.unknownInstruction(machine.objects().code());
      default -> exceptions.fault(Fault.UNDEFINSTR, pc);
    }
  }

  @Override
  public void badAccess(long address) {
    Optional<String> peripheral = MemoryMap.peripheralAt(address);
    if (peripheral.isPresent() && !devices.forbids(address)) {
      throw notModelled("touched %s at 0x%x".formatted(peripheral.get(), address), "such register");
    }
    exceptions.fault(Fault.PRECISERR, address);
  }

  private boolean isHeldByMask() {
    return exceptions.isDue(devices.nvic.activePriority());
  }

  private void returnFromHandler() {
    boolean injected = cpu.exceptionNumber() == InterruptControl.INJECTED;
    exceptions.leave();
    event = true;
    if (injected) {
      Objects.requireNonNull(control).afterHandler();
    } else if (devices.system.sleepsOnExit() && cpu.exceptionNumber() == 0) {
      sleep();
    }
  }

  private void paused() {
    machine.checkStop().run();
    devices.update();
    switch (cpu.waitsFor()) {
      case INTERRUPT -> sleep();
      case EVENT -> {
        if (!event) {
          sleep();
        }
        event = false;
      }
      case OWN_EVENT -> event = false;
      case NOTHING -> failIfStuck();
    }
  }

  /** Leaps to the next interrupt. One that only PRIMASK holds back wakes the core too (B1.5.19). */
  private void sleep() {
    CortexMCpu.Masks masks = cpu.masks();
    int priority =
        devices.nvic.executionPriority(
            new CortexMCpu.Masks(false, masks.faultmask(), masks.basepri()));
    while (!exceptions.isDue(priority)) {
      if (!devices.canInterrupt(priority)) {
        throw deadEnd("waits for an interrupt", "none can come; enable one, or end by exit");
      }
      devices.awaitInterrupt(priority);
    }
  }

  /** A default handler, and a failed assertion, loop for ever with interrupts held off. */
  private void failIfStuck() {
    if ((devices.nvic.activeCount() > 0 || isHeldByMask()) && isInEmptyLoop()) {
      int priority = exceptions.executionPriority();
      if (!exceptions.isDue(priority) && !devices.canInterrupt(priority)) {
        int number = cpu.exceptionNumber();
        String where =
            number == 0 ? "with interrupts masked" : "handling " + CortexMException.name(number);
        throw deadEnd(
            "loops for ever " + where,
            "nothing can preempt it; look for a failed assertion or a missing handler");
      }
    }
  }

  /** Whether the PC is in {@code b .}, or in the {@code nop} and branch of unoptimised code. */
  private boolean isInEmptyLoop() {
    long pc = cpu.registers().pc();
    long branch = halfword(pc) == NOP ? pc + Short.BYTES : pc;
    return halfword(branch) == BRANCH_TO_ITSELF
        || (halfword(branch) == BRANCH_TO_ITSELF - 1 && halfword(branch - Short.BYTES) == NOP);
  }

  private long halfword(long address) {
    GuestMemory bytes = machine.space().memory();
    return bytes.allows(address, Pages.READ) ? bytes.read(address, Short.BYTES) : 0;
  }

  private void badJump(long pc) {
    if (exceptions.isReturning()) {
      return;
    }
    if (MemoryMap.isExecuteNever(pc)) {
      exceptions.fault(Fault.IACCVIOL, pc);
    } else {
      exceptions.fault(cpu.codePointer() == pc ? Fault.INVSTATE : Fault.IBUSERR, pc);
    }
  }

  private void breakpoint(long pc) {
    if (halfword(pc) != BKPT_SEMIHOSTING) {
      exceptions.fault(Fault.BKPT, pc);
      return;
    }
    Registers registers = cpu.registers();
    try {
      registers.set(
          0, Objects.requireNonNull(semihosting).call(registers.get(0), registers.get(1)));
    } catch (RunEnded end) {
      throw exceptions.explain(end);
    }
    registers.jump(cpu.codePointer() + Short.BYTES);
    if (control != null) {
      control.afterSemihosting();
    }
  }

  private RunEnded notModelled(String action, String missing) {
    return deadEnd(
        action, "the board models no %s; build the program without that code".formatted(missing));
  }

  private RunEnded deadEnd(String action, String reason) {
    devices.uart.flush();
    long pc = cpu.registers().pc();
    return exceptions.deadEnd(
        "%s %s (pc 0x%x), and %s (see docs/cortex-m.md)"
            .formatted(machine.objects().code().nameAt(pc), action, pc, reason));
  }

  @Override
  public long loadAddress(long address) {
    return memory.loadAddress(address);
  }

  @Override
  public void chargeTrap() {
    machine.budget().spend(InstructionBudget.TRAP_COST);
  }

  @Override
  public OptionalInt peek(long address) {
    return Stream.of(devices.system, devices.nvic)
        .filter(unused -> MemoryMap.PRIVATE_PERIPHERALS.contains(address))
        .mapToLong(device -> device.read((int) address))
        .filter(word -> word != Device.ABSENT)
        .mapToInt(word -> (int) word)
        .findFirst();
  }

  @Override
  public boolean hasDevices() {
    return true;
  }

  @Override
  public SignalControl controlWith(Controller controller) {
    control = new InterruptControl(machine, exceptions, devices, controller);
    return control;
  }

  @Override
  public int threadId() {
    return THREAD;
  }

  @Override
  public int taskId() {
    return tasks.running();
  }

  @Override
  public Optional<TickControl> ticks() {
    return Optional.ofNullable(control);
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
}
