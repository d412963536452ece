package dev.stowaway.emulator.linux;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.breaker.Breakers;
import dev.stowaway.emulator.breaker.WaitPoller;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.host.InputListener;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.LinuxAbi;
import dev.stowaway.emulator.linux.abi.SignalFrame.Cause;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.exec.Executable;
import dev.stowaway.emulator.linux.file.Descriptors;
import dev.stowaway.emulator.linux.file.EventCalls;
import dev.stowaway.emulator.linux.file.FileSystem;
import dev.stowaway.emulator.linux.file.PollCalls;
import dev.stowaway.emulator.linux.file.StandardStreams;
import dev.stowaway.emulator.linux.file.TransferCalls;
import dev.stowaway.emulator.linux.memory.MemoryCalls;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.LinuxThread;
import dev.stowaway.emulator.linux.process.Scheduler;
import dev.stowaway.emulator.linux.process.SignalInfo;
import dev.stowaway.emulator.linux.process.Wait;
import dev.stowaway.emulator.linux.signal.SignalCalls;
import dev.stowaway.emulator.linux.signal.Signals;
import dev.stowaway.emulator.linux.thread.Futexes;
import dev.stowaway.emulator.linux.thread.SchedulingCalls;
import dev.stowaway.emulator.linux.thread.ThreadCalls;
import dev.stowaway.emulator.linux.time.TimeCalls;
import dev.stowaway.emulator.memory.Pages;
import dev.stowaway.emulator.platform.Controller;
import dev.stowaway.emulator.platform.Platform;
import dev.stowaway.emulator.platform.SignalControl;
import dev.stowaway.emulator.platform.ThreadScheduler;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Linux, as one process sees it. It passes each stop of the CPU to the part that handles it. */
public final class Kernel implements Platform {
  /** The calls before which a thread switch can change what the program does. */
  private static final Set<String> VISIBLE_CALLS =
      Set.of("futex", "read", "readv", "write", "writev", "kill", "tkill", "tgkill", "exit_group");

  private final GuestProcess process;
  private final Cpu cpu;
  private final Scheduler scheduler;
  private final Signals signals;
  private final SystemCall.Arguments arguments;
  private final Map<Long, SystemCall> calls = new HashMap<>();
  private final Deque<Long> freeStorage = new ArrayDeque<>();
  private final Parts machine;
  private final SystemCall.Group archCalls;
  private final List<SystemCall.Group> groups = new ArrayList<>();
  private Optional<FileSystem> files = Optional.empty();
  private AddressRange loader = new AddressRange(0, 0);
  private @Nullable Controller controller;
  private @Nullable BreakerWaits breakerWaits;

  public Kernel(LinuxAbi abi, Parts machine) {
    cpu = machine.cpu();
    this.machine = machine;
    process = new GuestProcess(abi, machine);
    archCalls = abi.setup().apply(cpu, machine.space());
    scheduler = process.scheduler;
    signals = new Signals(process);
    arguments = new SystemCall.Arguments(cpu.registers(), abi.calls().argumentRegisters());
  }

  @Override
  public void load(Path path, ElfImage image) {
    Executable program = Executable.load(process, machine.libraries(), path, image);
    Descriptors descriptors = new Descriptors();
    new StandardStreams(process, program, machine.checkStop()).openIn(descriptors);
    loader = program.loader();
    scheduler.current().setName(image.name().getBytes(StandardCharsets.UTF_8));
    FileSystem fileSystem = new FileSystem(process, descriptors, program);
    files = Optional.of(fileSystem);
    Futexes futexes = new Futexes(process);
    groups.addAll(fileSystem.calls());
    groups.addAll(
        List.of(
            new MemoryCalls(process, fileSystem.mappings(), program.end()),
            new TransferCalls(process, descriptors, signals),
            new PollCalls(process, descriptors, signals),
            new EventCalls(process, descriptors, signals),
            new ThreadCalls(process, futexes, freeStorage),
            futexes,
            new SignalCalls(process, signals),
            new TimeCalls(process, signals::sendToProcess),
            new ProcessCalls(process),
            new ResourceLimits(process, descriptors),
            new SchedulingCalls(process),
            archCalls));
  }

  @Override
  public void listenToInputs(InputListener listener) {
    files.orElseThrow().listen(listener);
  }

  @Override
  public void finish() {
    files.orElseThrow().close();
  }

  @Override
  public Optional<String> refusals() {
    return process.refusals.describe();
  }

  @Override
  public boolean dispatch(IntPredicate hasSuspendedCall) {
    if (!scheduler.dispatch()) {
      if (!scheduler.idle()) {
        throw RunEnded.with(scheduler.deadlock(this::registersOf));
      }
      return false;
    }
    LinuxThread thread = scheduler.current();
    Wait wait = thread.wait;
    if (wait != null) {
      Wait.Ending ending = wait.ending(process.clock.now());
      if (ending == Wait.Ending.SIGNAL && !thread.signals.hasDeliverable()) {
        Objects.requireNonNull(breakerWaits).poll();
      } else {
        thread.wait = null;
        complete(() -> wait.finish().applyAsLong(ending));
      }
      if (thread.wait != null) {
        return false;
      }
    }
    if (!hasSuspendedCall.test(thread.number)) {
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
        process.enterKernel();
        // The dynamic loader reads the counter in every program, only for its statistics.
        if (!loader.contains(pc)) {
          process.noteClockRead();
        }
        cpu.supplyCounter(process.clock.now());
      }
      case BAD_ACCESS ->
          badAccess(cpu.faultAddress(), cpu.faultWasStore() ? Cause.STORE : Cause.LOAD);
      case BAD_JUMP -> badAccess(pc, Cause.FETCH);
      case PROTECTION_FAULT -> fault(SignalInfo.fromKernel(SignalInfo.SIGSEGV), Cause.PROTECTION);
      case MISALIGNED_ACCESS -> fault(SignalInfo.fault(SignalInfo.SIGBUS, pc), Cause.NONE);
      case ILLEGAL_INSTRUCTION, TRAP ->
          fault(SignalInfo.fault(SignalInfo.SIGILL, pc), Cause.ILLEGAL_INSTRUCTION);
      case BREAKPOINT -> fault(SignalInfo.fault(SignalInfo.SIGTRAP, pc), Cause.BREAKPOINT);
      case DIVIDE_ERROR -> fault(SignalInfo.fault(SignalInfo.SIGFPE, pc), Cause.DIVISION);
      case UNKNOWN_INSTRUCTION -> throw cpu.unknownInstruction(process.objects.code());
      case WATCHED, REQUESTED ->
          throw new IllegalArgumentException(stop + " is not the kernel's business");
    }
  }

  @Override
  public void badAccess(long address) {
    badAccess(address, Cause.LOAD);
  }

  private void badAccess(long address, Cause cause) {
    fault(SignalInfo.badAccess(address, process.space.mappingAt(address).isPresent()), cause);
  }

  /** Gives each thread a breaker word, from now on. */
  public BreakerWaits useBreakers(Breakers breakers, WaitPoller poller) {
    scheduler.useBreakers(breakers);
    breakerWaits = new BreakerWaits(process, signals, breakers, poller, this::complete);
    return breakerWaits;
  }

  @Override
  public SignalControl controlWith(Controller newController) {
    controller = newController;
    scheduler.setPolicy(newController);
    scheduler.sliceAlways();
    return signals;
  }

  @Override
  public Optional<ThreadScheduler> scheduler() {
    return Optional.of(scheduler);
  }

  @Override
  public int threadId() {
    return scheduler.current().number;
  }

  @Override
  public long threadStorage() {
    LinuxThread thread = scheduler.current();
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
    return number == threadId() ? cpu.snapshot() : cpu.snapshot(contextOf(number));
  }

  @Override
  public long contextOf(int number) {
    return scheduler
        .thread(number)
        .orElseThrow(() -> new IllegalArgumentException("no thread " + number))
        .context;
  }

  @Override
  public void filterSignals(BiPredicate<Integer, byte[]> filter) {
    signals.filterWith(filter);
  }

  @Override
  public void raise(int number) {
    signals.sendToThread(scheduler.current(), SignalInfo.fromKernel(number));
  }

  private void fault(SignalInfo info, Cause cause) {
    process.enterKernel();
    signals.force(info, cause);
  }

  private void systemCall() {
    long number = process.callNumber();
    if (controller == null) {
      serve(number);
      return;
    }
    String name = process.abi.calls().names().getOrDefault(number, "?");
    if (VISIBLE_CALLS.contains(name)) {
      controller.beforeSystemCall(name);
    }
    serve(number);
    if (scheduler.currentContinues()) {
      controller.afterSystemCall(name);
    }
  }

  private void serve(long number) {
    process.enterKernel();
    scheduler.markProgress();
    SystemCall call = calls.computeIfAbsent(number, this::find);
    complete(() -> call == null ? process.unknownCall() : call.run(arguments));
    if (breakerWaits != null) {
      breakerWaits.afterCall(number, arguments);
    }
  }

  private @Nullable SystemCall find(long number) {
    String name = process.abi.calls().names().get(number);
    if (name == null) {
      return null;
    }
    for (SystemCall.Group group : groups) {
      SystemCall call = group.find(name);
      if (call != null) {
        return call;
      }
    }
    throw new IllegalStateException("no system call is named " + name);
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
    LinuxThread thread = scheduler.current();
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
}
