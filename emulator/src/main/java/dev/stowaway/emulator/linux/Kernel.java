package dev.stowaway.emulator.linux;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.MemoryFault;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.emulator.Control;
import dev.stowaway.emulator.Controller;
import dev.stowaway.emulator.Relay;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.SchedulingPolicy;
import dev.stowaway.emulator.Supervisor;
import dev.stowaway.emulator.breaker.Breakers;
import dev.stowaway.emulator.breaker.WaitPoller;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.loader.LoadedObjects;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Pages;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Linux, as one process sees it. This class takes the CPU's stops to the parts that serve them. */
public final class Kernel implements Supervisor {
  private final GuestProcess process;
  private final Cpu cpu;
  private final Scheduler scheduler;
  private final Signals signals;
  private final SystemCall.Arguments arguments;
  private final Map<Long, SystemCall> calls = new HashMap<>();
  private final Deque<Long> freeStorage = new ArrayDeque<>();
  private final List<Runnable> threadStartHandlers = new ArrayList<>();
  private final Runnable checkStop;
  private List<SystemCall.Group> groups = List.of();
  private Function<Registers, List<String>> backtrace;
  private @Nullable ThreadControl control;

  public Kernel(LinuxAbi abi, Parts machine) {
    cpu = machine.cpu();
    checkStop = machine.checkStop();
    LoadedObjects objects = machine.objects();
    process =
        new GuestProcess(
            abi,
            cpu,
            machine.space(),
            objects,
            machine.files(),
            machine.config(),
            machine.events());
    scheduler = process.scheduler;
    signals = new Signals(process);
    arguments = new SystemCall.Arguments(cpu.registers(), abi.calls().argumentRegisters());
    backtrace = registers -> List.of(objects.code().nameAt(registers.pc()));
  }

  @Override
  public void execute(Path path, ElfImage image) {
    Executable program = Executable.load(process, path, image);
    Descriptors descriptors = new Descriptors();
    new StandardStreams(process, program, checkStop).openIn(descriptors);
    Futexes futexes = new Futexes(process);
    GuestMemory memory = process.memory;
    groups =
        List.of(
            new MemoryCalls(process, descriptors, program.end()),
            new FileCalls(process, descriptors, program),
            new TransferCalls(process, descriptors, signals),
            new PollCalls(process, descriptors, signals),
            new ThreadCalls(process, futexes, freeStorage),
            futexes,
            new SignalCalls(process, signals),
            new TimeCalls(process, signals),
            new ProcessCalls(process),
            process.abi.ownCalls().apply(cpu, memory));
  }

  @Override
  public boolean dispatch() {
    if (!scheduler.dispatch()) {
      if (!scheduler.idle()) {
        throw RunEnded.with(deadlock());
      }
      return false;
    }
    GuestThread thread = scheduler.current();
    if (!thread.hasRun) {
      thread.hasRun = true;
      threadStartHandlers.forEach(Runnable::run);
    }
    Wait wait = thread.wait;
    if (wait != null) {
      Wait.Ending ending = wait.ending(process.clock.now());
      if (ending == Wait.Ending.SIGNAL && !thread.signals.hasDeliverable()) {
        Objects.requireNonNull(scheduler.breakerWaits).poll();
      } else {
        thread.wait = null;
        complete(() -> wait.finish().applyAsLong(ending));
      }
      if (thread.wait != null) {
        return false;
      }
    }
    if (thread.suspendedCalls == 0) {
      signals.deliver();
    }
    return true;
  }

  @Override
  public long budget() {
    return scheduler.budget();
  }

  @Override
  public void chargeTrap() {
    scheduler.chargeTrap();
  }

  @Override
  public void handle(Stop stop) {
    long pc = cpu.registers().pc();
    switch (stop) {
      case PAUSED -> scheduler.endSlice();
      case EMULATED -> scheduler.chargeTrap();
      case SYSTEM_CALL -> systemCall();
      case COUNTER_READ -> {
        enter();
        cpu.supplyCounter(process.clock.now());
      }
      case BAD_ACCESS -> segmentationFault(cpu.faultAddress());
      case BAD_JUMP -> segmentationFault(pc);
      case PROTECTION_FAULT -> fault(SignalInfo.fromKernel(SignalInfo.SIGSEGV));
      case MISALIGNED_ACCESS -> fault(SignalInfo.fault(SignalInfo.SIGBUS, pc));
      case ILLEGAL_INSTRUCTION, TRAP -> fault(SignalInfo.fault(SignalInfo.SIGILL, pc));
      case BREAKPOINT -> fault(SignalInfo.fault(SignalInfo.SIGTRAP, pc));
      case DIVIDE_ERROR -> fault(SignalInfo.fault(SignalInfo.SIGFPE, pc));
      case UNKNOWN_INSTRUCTION -> throw RunEnded.lacksInstruction(cpu, process.objects.code());
      case WATCHED -> throw new IllegalArgumentException("a watch is not the kernel's business");
    }
  }

  @Override
  public void segmentationFault(long address) {
    fault(SignalInfo.badAccess(address, process.space.mappingAt(address).isPresent()));
  }

  @Override
  public void scheduleWith(SchedulingPolicy policy) {
    scheduler.setPolicy(policy);
  }

  @Override
  public BreakerWaits useBreakers(Breakers breakers, WaitPoller poller) {
    scheduler.breakerWaits = new BreakerWaits(process, signals, breakers, poller, this::complete);
    return scheduler.breakerWaits;
  }

  @Override
  public Control controlWith(Controller controller, Relay relay) {
    control = new ThreadControl(process, signals, controller, relay);
    return control;
  }

  @Override
  public void backtraceWith(Function<Registers, List<String>> newBacktrace) {
    backtrace = newBacktrace;
  }

  @Override
  public void onThreadStart(Runnable handler) {
    threadStartHandlers.add(handler);
  }

  @Override
  public void limitInstructions(long instructions) {
    scheduler.limit(instructions);
  }

  @Override
  public void spendInstructions(long instructions) {
    scheduler.spend(instructions);
  }

  @Override
  public void markProgress() {
    scheduler.markProgress();
  }

  @Override
  public int threadId() {
    return scheduler.current().number;
  }

  @Override
  public long threadStorage() {
    GuestThread thread = scheduler.current();
    if (thread.storage == 0) {
      if (freeStorage.isEmpty()) {
        long page = process.space.mapForRuntime(Pages.SIZE, Pages.DATA);
        for (int offset = 0; offset < Pages.SIZE; offset += Guest.THREAD_STORAGE_SIZE) {
          freeStorage.add(page + offset);
        }
      }
      thread.storage = freeStorage.remove();
      process.memory.writeBytes(thread.storage, new byte[Guest.THREAD_STORAGE_SIZE]);
    }
    return thread.storage;
  }

  @Override
  public List<Integer> threads() {
    return scheduler.threads().stream().map(thread -> thread.number).toList();
  }

  @Override
  public Registers registersOf(int number) {
    if (number == threadId()) {
      return cpu.snapshot();
    }
    GuestThread thread =
        scheduler
            .thread(number)
            .orElseThrow(() -> new IllegalArgumentException("no thread " + number));
    return cpu.snapshot(thread.context);
  }

  private void fault(SignalInfo info) {
    enter();
    signals.force(info);
  }

  private void enter() {
    scheduler.chargeTrap();
    process.clock.work(Clock.KERNEL_ENTRY_NANOS);
  }

  private void systemCall() {
    long number = cpu.registers().get(process.abi.calls().numberRegister());
    if (control == null) {
      serve(number);
    } else {
      control.around(process.abi.calls().names().getOrDefault(number, "?"), () -> serve(number));
    }
  }

  private void serve(long number) {
    enter();
    markProgress();
    SystemCall call = calls.computeIfAbsent(number, this::find);
    complete(() -> call == null ? process.unknownCall() : call.run(arguments));
    if (scheduler.breakerWaits != null) {
      scheduler.breakerWaits.afterCall(number, arguments);
    }
  }

  private @Nullable SystemCall find(long number) {
    String name = process.abi.calls().names().get(number);
    if (name == null) {
      return null;
    }
    return groups.stream()
        .map(group -> group.find(name))
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("no system call is named " + name));
  }

  /** Runs a system call or the rest of one. Unless it blocks, the thread gets the result. */
  private void complete(LongSupplier call) {
    long result;
    try {
      result = call.getAsLong();
    } catch (Errno.Failure failure) {
      result = failure.errno.result();
    } catch (MemoryFault fault) {
      result = Errno.EFAULT.result();
    }
    GuestThread thread = scheduler.current();
    if (thread.wait != null || thread.registersReplaced) {
      thread.registersReplaced = false;
      return;
    }
    Registers registers = cpu.registers();
    int resultRegister = cpu.isa().calls().result();
    if (result != Errno.ERESTARTSYS.result()) {
      registers.set(resultRegister, result);
    } else if (signals.restartsCalls()) {
      registers.jump(cpu.codePointer() - cpu.systemCallSize());
    } else {
      registers.set(resultRegister, Errno.EINTR.result());
    }
  }

  private Outcome deadlock() {
    return new Outcome.Deadlocked(
        scheduler.threads().stream()
            .map(
                thread ->
                    new Outcome.WaitingThread(
                        thread.number,
                        Objects.requireNonNull(thread.wait).waitsFor().get(),
                        backtrace.apply(registersOf(thread.number))))
            .toList());
  }
}
