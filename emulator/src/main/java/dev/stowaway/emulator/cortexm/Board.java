package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.arm.CortexMCpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.memory.AddressLayout;
import dev.stowaway.emulator.memory.Mapping;
import dev.stowaway.emulator.memory.Pages;
import dev.stowaway.emulator.platform.Controller;
import dev.stowaway.emulator.platform.InstructionBudget;
import dev.stowaway.emulator.platform.Platform;
import dev.stowaway.emulator.platform.SignalControl;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A Cortex-M core with memory and semihosting. It has one thread and runs no fault handler: a fault
 * ends the run as the matching signal would on Linux, and so does a feature that is not modelled,
 * with a message that names it.
 */
public final class Board implements Platform {
  /** The machine's own code must be executable, so it goes at the end of the external RAM. */
  public static final AddressLayout LAYOUT =
      new AddressLayout(0, MemoryMap.RESERVED, 0, 0x9fff_0000L);

  static final int SIGPIPE = 13;
  private static final int SIGILL = 4;
  private static final int SIGTRAP = 5;
  private static final int SIGBUS = 7;
  private static final int SIGSEGV = 11;

  private static final int BKPT_SEMIHOSTING = 0xbeab;
  private static final int THREAD = 1;

  private final Parts machine;
  private final CortexMCpu cpu;
  private final MemoryMap memory;
  private final long threadStorage;
  private @Nullable Semihosting semihosting;
  private @Nullable InterruptControl control;

  public Board(Parts machine) {
    this.machine = machine;
    cpu = (CortexMCpu) machine.cpu();
    memory = new MemoryMap(machine.space());
    threadStorage = machine.space().mapForRuntime(Guest.THREAD_STORAGE_SIZE, Pages.DATA);
  }

  @Override
  public void load(Path path, ElfImage image) {
    memory.load(image);
    VectorTable vectors = VectorTable.of(image);
    memory.provide(image, vectors.stackPointer() - 1, 1);
    machine.objects().add(new MappedElf(image, 0), image.name());

    long heap = image.extent().end();
    long heapEnd = machine.space().mappingAt(heap).map(Mapping::end).orElse(heap);
    semihosting = new Semihosting(machine, new AddressRange(heap, heapEnd));
    cpu.setStackPointer(vectors.stackPointer());
    cpu.registers().set(Arm.LR, 0);
    cpu.registers().jump(vectors.reset());
    // An access to a system register is retried or reported, which needs the exact PC.
    cpu.enablePreciseFaults();
  }

  @Override
  public void handle(Stop stop) {
    long pc = cpu.registers().pc();
    machine.budget().spend(stop == Stop.PAUSED ? budget() : InstructionBudget.TRAP_COST);
    switch (stop) {
      case BREAKPOINT -> breakpoint(pc);
      case BAD_ACCESS -> access(cpu.faultAddress());
      case BAD_JUMP -> throw fault(SIGSEGV, pc);
      case MISALIGNED_ACCESS -> throw fault(SIGBUS, pc);
      case SYSTEM_CALL -> throw notModelled("executed svc", "exception handlers");
      case PAUSED, EMULATED -> failIfWaiting();
      case UNKNOWN_INSTRUCTION -> throw cpu.unknownInstruction(machine.objects().code());
      default -> throw fault(SIGILL, pc);
    }
  }

  private void breakpoint(long pc) {
    if (machine.space().memory().read(pc, Short.BYTES) != BKPT_SEMIHOSTING) {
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
    if (!MemoryMap.isIgnoredRegister(address)) {
      badAccess(address);
      return;
    }
    // Map the page for one instruction only, so that its other registers still fault.
    long page = MemoryMap.SYSTEM_CONTROL_PAGE;
    machine.space().protect(page, page + Pages.SIZE, Pages.DATA);
    Stop stop = cpu.run(1);
    machine.space().protect(page, page + Pages.SIZE, Pages.NONE);
    if (stop == Stop.BAD_ACCESS) {
      badAccess(cpu.faultAddress());
    }
  }

  private void failIfWaiting() {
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
  public void badAccess(long address) {
    throw MemoryMap.peripheralAt(address)
        .map(what -> notModelled("touched %s at 0x%x".formatted(what, address), "peripherals"))
        .orElseGet(() -> fault(SIGSEGV, address));
  }

  private RunEnded notModelled(String action, String missing) {
    long pc = cpu.registers().pc();
    return RunEnded.unsupported(
        "%s %s (pc 0x%x), and the board models no %s; build the program without that code (see docs/arm.md)"
            .formatted(machine.objects().code().nameAt(pc), action, pc, missing));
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
  public void chargeTrap() {
    machine.budget().spend(InstructionBudget.TRAP_COST);
  }

  @Override
  public boolean dispatch(IntPredicate hasSuspendedCall) {
    machine.budget().check();
    if (control != null) {
      control.finishHandler();
    }
    return true;
  }

  @Override
  public long budget() {
    return machine.budget().remaining();
  }

  @Override
  public SignalControl controlWith(Controller controller) {
    control = new InterruptControl(machine, controller);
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
}
