package dev.stowaway.emulator.machine;

import dev.stowaway.abi.LimitException;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.emulator.MachineConfig;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.breaker.Breakers;
import dev.stowaway.emulator.breaker.WaitPoller;
import dev.stowaway.emulator.cpu.BlockObserver;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.debug.DebugPort;
import dev.stowaway.emulator.debug.Moment;
import dev.stowaway.emulator.host.InputListener;
import dev.stowaway.emulator.linux.BreakerWaits;
import dev.stowaway.emulator.linux.Kernel;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.platform.Controller;
import dev.stowaway.emulator.platform.InstructionBudget;
import dev.stowaway.emulator.platform.LoadedObjects;
import dev.stowaway.emulator.platform.Platform;
import dev.stowaway.emulator.platform.SchedulingPolicy;
import dev.stowaway.emulator.platform.ThreadScheduler;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs one program once, on user-mode Linux or a bare board. Machines share no mutable state, so
 * several may run at a time. Only {@link #stop} may be called while another thread is using one.
 */
public final class Machine implements AutoCloseable {
  /** Makes a machine. It is either {@link Machine#load} or a {@link WarmStart}. */
  @FunctionalInterface
  public interface Loader {
    Machine load(Path program, ElfImage image, MachineConfig config, EventSink events);
  }

  private final Hardware hardware;
  private final Cpu cpu;
  private final LoadedObjects objects;
  private final Platform.Parts parts;
  private final Platform platform;
  private final MachineGuest guest;
  private final Watchdog watchdog;
  private final InstructionBudget budget = new InstructionBudget();
  private final SuspendedCalls suspendedCalls;
  private final IntPredicate hasSuspendedCall;
  private @Nullable Controller controller;
  private @Nullable Control control;
  private @Nullable DebugPort debugPort;
  private Runnable afterIntercept = () -> {};
  private boolean started;
  private boolean closed;

  private Machine(Hardware hardware, MachineConfig config, EventSink events) {
    this.hardware = hardware;
    cpu = hardware.cpu;
    AddressSpace space = hardware.space;
    objects = new LoadedObjects(space, events);
    watchdog = new Watchdog(hardware.engine, config.limits().timeout());
    parts =
        new Platform.Parts(
            cpu, space, objects, hardware.libraries, budget, config, events, watchdog::check);
    platform = hardware.type.platform().apply(parts);
    scheduleWith(new SeededPolicy(new SplittableRandom(config.seed()).split()));
    backtraceWith(registers -> List.of(objects.code().nameAt(registers.pc())));
    suspendedCalls = new SuspendedCalls(this::loop, platform, cpu);
    hasSuspendedCall = suspendedCalls::hasCallOf;
    guest = new MachineGuest(cpu, space, objects, platform);
  }

  /**
   * Maps a program, and its dynamic loader if it has one. No event is reported before the run.
   *
   * @throws StowawayException if it cannot be run here
   */
  public static Machine load(Path program, ElfImage image, MachineConfig config, EventSink events) {
    return loadOn(new Hardware(image.isa(), config.limits()), program, image, config, events);
  }

  static Machine loadOn(
      Hardware hardware, Path program, ElfImage image, MachineConfig config, EventSink events) {
    try {
      Machine machine = new Machine(hardware, config, events);
      machine.platform.load(program, image);
      return machine;
    } catch (RuntimeException e) {
      hardware.release();
      throw e;
    }
  }

  public Guest guest() {
    return guest;
  }

  /** Runs the program to its end. Memory and registers can be read afterwards, until closed. */
  public Outcome run() {
    if (started || closed) {
      throw new IllegalStateException("a machine runs only once");
    }
    started = true;
    Outcome outcome = runToEnd();
    if (debugPort != null) {
      debugPort.ended(outcome);
    }
    return outcome;
  }

  private Outcome runToEnd() {
    watchdog.start();
    try {
      try {
        objects.startReporting();
        throw suspendedCalls.run();
      } finally {
        platform.finish();
      }
    } catch (RunEnded end) {
      return end.outcome();
    } catch (LimitException e) {
      return new Outcome.LimitReached(String.valueOf(e.getMessage()));
    } catch (StowawayException e) {
      return new Outcome.Unsupported(String.valueOf(e.getMessage()));
    } finally {
      watchdog.finish();
    }
  }

  /** Runs until the run ends, or a suspended call takes over on its own Java thread. */
  private void loop() {
    while (true) {
      watchdog.check();
      if (platform.dispatch(hasSuspendedCall)) {
        if (suspendedCalls.resume()) {
          return;
        }
        step();
      }
    }
  }

  private void step() {
    try {
      Stop stop = runCpu();
      // An observed instruction runs at once, so that it is reported only once.
      while (stop == Stop.WATCHED) {
        watchdog.check();
        platform.chargeTrap();
        guest.runObservers();
        stop = runCpu();
      }
      if (stop == Stop.REQUESTED) {
        platform.chargeTrap();
      } else if (guest.handle(stop)) {
        afterIntercept.run();
        if (controller != null) {
          controller.afterHandler();
        }
        platform.chargeTrap();
      } else {
        platform.handle(stop);
      }
    } catch (MemoryFault fault) {
      platform.badAccess(fault.address());
    }
  }

  private Stop runCpu() {
    boolean sameInEveryRun = controller != null && !controller.hadChoice();
    if (debugPort != null) {
      debugPort.beforeRun();
    }
    Stop stop = hardware.run(platform.budget(), sameInEveryRun && !platform.hasDevices());
    stop = debugPort == null ? stop : debugPort.afterRun(stop);
    if (control != null) {
      control.stopped(stop);
    }
    return stop;
  }

  /** Ends the run soon, with {@link Outcome.LimitReached}. May be called from any thread. */
  public void stop() {
    watchdog.stop("the run was interrupted");
  }

  /**
   * Ends the run with {@link Outcome.LimitReached} after so many more instructions, unless an
   * earlier limit comes first. The instructions before a trap count as a fixed number, so the limit
   * is approximate, but it falls at the same place on every host.
   */
  public void limitInstructions(long instructions) {
    budget.limit(instructions);
  }

  /** Whether the run has reached the limit that {@link #limitInstructions} set. */
  public boolean isOutOfInstructions() {
    return budget.isUsedUp();
  }

  /** Charges work done in Java to that limit, without affecting the clock or the schedule. */
  public void spendInstructions(long instructions) {
    budget.spend(instructions);
  }

  /** Says how to name a thread's functions, innermost first, in {@link Outcome.Deadlocked}. */
  public void backtraceWith(Function<Registers, List<String>> backtrace) {
    platform.scheduler().ifPresent(scheduler -> scheduler.backtraceWith(backtrace));
  }

  /** Replaces the seeded choice of threads and slices. */
  public void scheduleWith(SchedulingPolicy policy) {
    platform.scheduler().ifPresent(scheduler -> scheduler.setPolicy(policy));
  }

  /** Gives each thread a breaker word, from now on. */
  public BreakerWaits useBreakers(Breakers breakers, WaitPoller poller) {
    if (platform instanceof Kernel linux) {
      return linux.useBreakers(breakers, poller);
    }
    throw new StowawayException(
        "the interrupts of stowaway.h need Linux; build the program for arm instead of cortex-m");
  }

  /** Lets a controller choose the threads and slices, and stop a thread at any step. */
  public Control controlWith(Controller newController) {
    controller = newController;
    control = new Control(platform, cpu, newController, suspendedCalls);
    return control;
  }

  /** Lets a debugger wait at any position of the run, which must not have begun. */
  public DebugPort debugWith(Consumer<Moment> debugger) {
    debugPort = new DebugPort(hardware.engine, parts, platform, guest::isIntercepted, debugger);
    return debugPort;
  }

  /** See {@link ThreadScheduler#markProgress}. */
  public void markProgress() {
    platform.scheduler().ifPresent(ThreadScheduler::markProgress);
  }

  /** The numbers of the threads that have not exited, in rising order. */
  public List<Integer> threads() {
    return platform.threads();
  }

  /** A copy of the registers of the running thread, or of another that has not exited. */
  public Registers registersOf(int thread) {
    return platform.registersOf(thread);
  }

  /** Reports what the guest learns of the host's files. */
  public void listenToInputs(InputListener listener) {
    platform.listenToInputs(listener);
  }

  /** One line on the files, processes and calls that the guest was denied, if there were any. */
  public Optional<String> refusals() {
    return platform.refusals();
  }

  /** Makes a second CPU, on which functions of the guest run without effect. Close it after use. */
  public DryRun dryRun() {
    return new DryRun(hardware);
  }

  /** The path by which the guest knows a mapped object. */
  public String guestPath(LoadedObject object) {
    return objects.guestPath(object);
  }

  /** Counts the guest's instructions from now on, which makes it many times slower. */
  public void countInstructions() {
    cpu.countInstructions();
  }

  /** Reports each basic block that any thread runs from now on, which slows the guest. */
  public void observeBlocks(BlockObserver observer) {
    cpu.observeBlocks(observer);
  }

  /** Sets the one listener that hears when Java has run in place of guest code. */
  public void afterIntercept(Runnable listener) {
    afterIntercept = listener;
  }

  /** The instructions run by all threads since {@link #countInstructions}. */
  public long instructionCount() {
    return cpu.instructionCount();
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      watchdog.finish();
      hardware.release();
    }
  }
}
