package dev.stowaway.emulator;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.emulator.breaker.Breakers;
import dev.stowaway.emulator.breaker.WaitPoller;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.file.KeptFiles;
import dev.stowaway.emulator.linux.BreakerWaits;
import dev.stowaway.emulator.loader.LoadedObjects;
import dev.stowaway.emulator.memory.AddressSpace;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** What a program runs on, and what serves the CPU's stops: Linux, or a bare board. Internal. */
public interface Supervisor {
  /**
   * The machine that it is given.
   *
   * @param checkStop to be run while waiting for the host; it may end the run
   */
  record Parts(
      Cpu cpu,
      AddressSpace space,
      LoadedObjects objects,
      KeptFiles files,
      MachineConfig config,
      EventSink events,
      Runnable checkStop) {}

  /**
   * The engine does not say how much of a budget was left at a trap. Each is charged this much, so
   * that a thread which traps often still comes to the end of its slice.
   */
  long TRAP_COST = 200;

  /** Loads a program and leaves the CPU at its first instruction. */
  void execute(Path path, ElfImage image);

  /** Where code is stored at the start. Firmware may copy it to where it runs. */
  default long loadAddress(long address) {
    return address;
  }

  /** Puts a thread on the CPU, ready to run. Returns false if only time has passed. */
  boolean dispatch();

  /** How many instructions the dispatched thread may run. */
  long budget();

  /** Charges the running thread for a stop that came before its budget was used up. */
  void chargeTrap();

  void handle(Stop stop);

  void segmentationFault(long address);

  void scheduleWith(SchedulingPolicy policy);

  void backtraceWith(Function<Registers, List<String>> backtrace);

  BreakerWaits useBreakers(Breakers breakers, WaitPoller poller);

  Control controlWith(Controller controller, Relay relay);

  void onThreadStart(Runnable handler);

  void limitInstructions(long instructions);

  void spendInstructions(long instructions);

  void markProgress();

  int threadId();

  long threadStorage();

  List<Integer> threads();

  Registers registersOf(int thread);
}
