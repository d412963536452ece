package dev.stowaway.emulator.cortexm;

import static dev.stowaway.abi.isa.CortexMException.HARD_FAULT;
import static dev.stowaway.abi.isa.CortexMException.NMI;
import static dev.stowaway.abi.isa.CortexMException.RETURN_BASIC_FRAME;
import static dev.stowaway.abi.isa.CortexMException.RETURN_FIXED;
import static dev.stowaway.abi.isa.CortexMException.RETURN_PROCESS_STACK;
import static dev.stowaway.abi.isa.CortexMException.RETURN_THREAD;
import static dev.stowaway.abi.isa.CortexMException.SV_CALL;
import static dev.stowaway.abi.isa.CortexMException.USAGE_FAULT;

import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.abi.isa.CortexMException;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.arm.CortexMCpu;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Pages;
import dev.stowaway.emulator.platform.Platform;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Exception entry and return (Armv7-M ARM, B1.5.6 and B1.5.8). A return that is followed at once by
 * an entry has the effect of tail-chaining.
 */
final class Exceptions {
  /** In Handler mode, a jump to this address or above is an exception return. */
  private static final long FIRST_EXC_RETURN = 0xf000_0000L;

  private final Platform.Parts machine;
  private final CortexMCpu cpu;
  private final GuestMemory memory;
  private final Nvic nvic;
  private final SystemControl system;
  private final Tasks tasks;

  /** How the run ends if the handlers never recover from the fault that they are handling. */
  private Outcome.@Nullable Killed openFault;

  Exceptions(Platform.Parts machine, Peripherals peripherals, Tasks tasks) {
    this.machine = machine;
    this.tasks = tasks;
    cpu = (CortexMCpu) machine.cpu();
    memory = machine.space().memory();
    nvic = peripherals.nvic;
    system = peripherals.system;
  }

  int executionPriority() {
    return nvic.executionPriority(cpu.masks());
  }

  /** Whether a pending exception would preempt code of some priority. */
  boolean isDue(int executionPriority) {
    int first = nvic.firstPending();
    return first != Nvic.NONE && nvic.preempts(first, executionPriority);
  }

  /** Enters the handler of each pending exception that has the priority for it. */
  void takePending() {
    while (nvic.firstPending() != Nvic.NONE && isDue(executionPriority())) {
      int number = nvic.firstPending();
      enter(number, announce(number));
    }
  }

  /** The core has executed {@code svc}. */
  void supervisorCall() {
    if (!nvic.preempts(SV_CALL, executionPriority())) {
      // It escalates with no status in CFSR, just as a breakpoint does.
      open(Fault.BKPT, cpu.registers().pc());
    }
    raise(SV_CALL);
  }

  /** Makes a fault pending, or ends the run if the core locks up. */
  void fault(Fault fault, long address) {
    open(fault, address);
    system.recordFault(fault, address);
    raise(fault.exception);
  }

  /** A handler that exits with its fault's own status gets the report that names the fault. */
  RunEnded explain(RunEnded end) {
    return openFault != null && end.outcome().equals(new Outcome.Exited(openFault.status()))
        ? killed(openFault)
        : end;
  }

  /** The end of a run that cannot go on: by the open fault if there is one. */
  RunEnded deadEnd(String message) {
    return openFault == null ? RunEnded.unsupported(message) : killed(openFault);
  }

  private RunEnded killed(Outcome.Killed fault) {
    machine.events().accept(new MachineEvent.Signal(fault.signal(), fault.pc(), 0));
    return RunEnded.with(fault);
  }

  /** The manual's {@code ExceptionEntry()}. */
  void enter(int number, long handler) {
    int control = cpu.control();
    boolean fromThread = cpu.exceptionNumber() == 0;
    boolean extended = (control & CortexMCpu.CONTROL_FPCA) != 0 && system.savesFloatingPoint();
    ExceptionFrame frame = ExceptionFrame.below(cpu.stackPointer(), extended, system.alignsStack());
    boolean pushed = true;
    try {
      frame.push(cpu, memory);
    } catch (MemoryFault e) {
      open(Fault.STKERR, e.address());
      pushed = false;
    }
    long excReturn = RETURN_FIXED | (extended ? 0 : RETURN_BASIC_FRAME);
    if (fromThread) {
      tasks.interrupted(frame);
      boolean processStack = (control & CortexMCpu.CONTROL_SPSEL) != 0;
      excReturn |= RETURN_THREAD | (processStack ? RETURN_PROCESS_STACK : 0);
    }
    activate(number, handler, excReturn);
    if (!pushed && CortexMException.isFault(number)) {
      system.recordFault(Fault.STKERR, frame.address());
    } else if (!pushed) {
      fault(Fault.STKERR, frame.address());
    }
  }

  /** Whether a handler has just jumped to an EXC_RETURN value. */
  boolean isReturning() {
    return cpu.codePointer() >= FIRST_EXC_RETURN && cpu.exceptionNumber() != 0;
  }

  /** The manual's {@code ExceptionReturn()}, with its integrity checks. */
  void leave() {
    long excReturn = cpu.codePointer();
    int number = cpu.exceptionNumber();
    boolean toThread = (excReturn & RETURN_THREAD) != 0;
    boolean processStack = (excReturn & RETURN_PROCESS_STACK) != 0;
    boolean valid =
        nvic.isActive(number)
            && CortexMException.isReturn(excReturn)
            && (toThread
                ? nvic.activeCount() == 1 || system.allowsThreadModeWhileActive()
                : !processStack);
    nvic.setActive(number, false);
    if (number != NMI) {
      cpu.clearFaultmask();
    }
    var frame =
        new ExceptionFrame(
            processStack ? cpu.processStackPointer() : cpu.stackPointer(),
            (excReturn & RETURN_BASIC_FRAME) == 0);
    try {
      if (!valid || toThread != (frame.exceptionNumber(memory) == 0)) {
        failReturn(Fault.INVPC, excReturn, excReturn);
        return;
      }
    } catch (MemoryFault e) {
      failReturn(Fault.UNSTKERR, e.address(), excReturn);
      return;
    }
    cpu.setXpsr(ExceptionFrame.XPSR_THUMB | number);
    cpu.clearExclusiveMonitor();
    cpu.setControl(processStack, frame.extended());
    frame.pop(cpu, memory, system.alignsStack());
    if (openFault != null
        && IntStream.rangeClosed(HARD_FAULT, USAGE_FAULT)
            .noneMatch(fault -> nvic.isActive(fault) || nvic.isPending(fault))) {
      openFault = null;
    }
    if (toThread) {
      tasks.resumed(frame);
    }
  }

  /** The fault's handler takes over the frame of the one that could not return. */
  private void failReturn(Fault fault, long address, long excReturn) {
    open(fault, address);
    system.recordFault(fault, address);
    int number = escalate(fault.exception);
    activate(number, announce(number), excReturn);
  }

  /** The manual's {@code ExceptionTaken()}. */
  private void activate(int number, long handler, long excReturn) {
    cpu.setXpsr(ExceptionFrame.XPSR_THUMB | number);
    cpu.setControl(false, false);
    cpu.clearExclusiveMonitor();
    cpu.registers().set(Arm.LR, excReturn);
    cpu.registers().jump(handler);
    nvic.setActive(number, true);
    nvic.setPending(number, false);
  }

  private void raise(int number) {
    nvic.setPending(escalate(number), true);
  }

  /** A synchronous exception that cannot preempt is a HardFault (B1.5.4), or a lockup (B1.5.15). */
  private int escalate(int number) {
    int priority = executionPriority();
    if (nvic.preempts(number, priority)) {
      return number;
    }
    if (!nvic.preempts(HARD_FAULT, priority)) {
      throw deadEnd("the core has locked up");
    }
    system.recordEscalation();
    return HARD_FAULT;
  }

  private void open(Fault fault, long address) {
    if (openFault == null) {
      long pc = cpu.registers().pc();
      openFault =
          new Outcome.Killed(fault.signal, pc, address, machine.objects().code().nameAt(pc));
    }
  }

  /** A chip would fault on a vector that is not code. Naming the missing handler helps more. */
  private long handlerOf(int number) {
    long vector = system.vectorTable() + (long) number * Integer.BYTES;
    long handler = memory.allows(vector, Pages.READ) ? memory.read(vector, Integer.BYTES) : 0;
    if ((handler & Arm.THUMB_BIT) == 0 || !memory.allows(handler, Pages.EXECUTE)) {
      throw deadEnd(
          "%s %s, and the vector table at 0x%x has no handler for %s; add one (see docs/cortex-m.md)"
              .formatted(
                  machine.objects().code().nameAt(cpu.registers().pc()),
                  number == SV_CALL ? "executed svc" : "was interrupted",
                  system.vectorTable(),
                  CortexMException.name(number)));
    }
    return handler;
  }

  /** Reports that an exception is about to be taken, and returns its handler. */
  private long announce(int number) {
    long handler = handlerOf(number);
    if (machine.events().listening()) {
      long address = cpu.isa().instructionAddress(handler);
      machine.events().accept(new MachineEvent.HandlerEntry(number, cpu.registers().pc(), address));
    }
    return handler;
  }
}
