package dev.stowaway.emulator;

import dev.stowaway.abi.LimitException;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.MemoryFault;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.emulator.breaker.Breakers;
import dev.stowaway.emulator.breaker.WaitPoller;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.linux.BreakerWaits;
import dev.stowaway.emulator.loader.LoadedObjects;
import dev.stowaway.emulator.memory.AddressSpace;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A machine, with user-mode Linux or a bare board, that runs one program once. Machines share
 * nothing that changes, so several may run at a time. Only {@link #stop} may be called while
 * another thread is using one.
 */
public final class Machine implements AutoCloseable {
  /** {@link Machine#load}, or a {@link WarmStart}. */
  @FunctionalInterface
  public interface Loader {
    Machine load(Path program, ElfImage image, MachineConfig config, EventSink events);
  }

  private final Hardware hardware;
  private final Cpu cpu;
  private final LoadedObjects objects;
  private final Supervisor kernel;
  private final MachineGuest guest;
  private final Watchdog watchdog;
  private final Relay relay = new Relay(this::loop);
  private @Nullable Controller controller;
  private boolean started;
  private boolean closed;

  private Machine(Hardware hardware, MachineConfig config, EventSink events) {
    this.hardware = hardware;
    cpu = hardware.cpu;
    AddressSpace space = hardware.space;
    objects = new LoadedObjects(space, events);
    watchdog = new Watchdog(hardware.engine, config.limits().timeout());
    kernel =
        hardware.target.supervisor(
            new Supervisor.Parts(
                cpu, space, objects, hardware.files, config, events, watchdog::check));
    kernel.scheduleWith(new SeededPolicy(new SplittableRandom(config.seed()).split()));
    guest = new MachineGuest(cpu, space, objects, kernel);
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
      machine.kernel.execute(program, image);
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
    watchdog.start();
    try {
      objects.startReporting();
      throw relay.run();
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
      if (kernel.dispatch()) {
        if (relay.hasParked() && relay.resume(Relay.Place.of(kernel.threadId(), cpu))) {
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
        kernel.chargeTrap();
        guest.runObservers();
        stop = runCpu();
      }
      if (guest.handle(stop)) {
        if (controller != null) {
          controller.afterHandler();
        }
        kernel.chargeTrap();
      } else {
        kernel.handle(stop);
      }
    } catch (MemoryFault fault) {
      kernel.segmentationFault(fault.address());
    }
  }

  private Stop runCpu() {
    return hardware.run(kernel.budget(), controller != null && !controller.hadChoice());
  }

  /** Ends the run soon, with {@link Outcome.LimitReached}. May be called from any thread. */
  public void stop() {
    watchdog.stop("the run was interrupted");
  }

  /**
   * Ends the run with {@link Outcome.LimitReached} after so many more instructions, unless an
   * earlier limit comes first. A stretch that ends in a trap counts as a fixed number, so the limit
   * is approximate, but it falls at the same place on every host.
   */
  public void limitInstructions(long instructions) {
    kernel.limitInstructions(instructions);
  }

  /** Counts work outside the guest against that limit. Time and schedule do not notice. */
  public void spendInstructions(long instructions) {
    kernel.spendInstructions(instructions);
  }

  /** Says how to name a thread's functions, innermost first, in {@link Outcome.Deadlocked}. */
  public void backtraceWith(Function<Registers, List<String>> backtrace) {
    kernel.backtraceWith(backtrace);
  }

  /** Replaces the seeded choice of threads and slices. */
  public void scheduleWith(SchedulingPolicy policy) {
    kernel.scheduleWith(policy);
  }

  /** Gives each thread a breaker word, from now on. */
  public BreakerWaits useBreakers(Breakers breakers, WaitPoller poller) {
    return kernel.useBreakers(breakers, poller);
  }

  /** Replaces that choice with one that can also stop a thread where the controller likes. */
  public Control controlWith(Controller newController) {
    controller = newController;
    return kernel.controlWith(newController, relay);
  }

  /** Counts a step of the running thread towards the position of its next switch. */
  public void markProgress() {
    kernel.markProgress();
  }

  /** The numbers of the threads that have not exited, in rising order. */
  public List<Integer> threads() {
    return kernel.threads();
  }

  /** A copy of the registers of the running thread, or of another that has not exited. */
  public Registers registersOf(int thread) {
    return kernel.registersOf(thread);
  }

  /** The path by which the guest knows a mapped object. */
  public String guestPath(LoadedObject object) {
    return objects.guestPath(object);
  }

  /** Counts the guest's instructions from now on, which makes it many times slower. */
  public void countInstructions() {
    cpu.countInstructions();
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
