package dev.stowaway.emulator.platform;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.emulator.MachineConfig;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.host.InputListener;
import dev.stowaway.emulator.host.LibraryCache;
import dev.stowaway.emulator.memory.AddressSpace;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;

/** What a program runs on: Linux or a board. It loads the program and handles the CPU's stops. */
public interface Platform {
  /**
   * The parts of the machine that a platform works with.
   *
   * @param checkStop ends the run if it has timed out or been stopped; run it during long waits
   */
  record Parts(
      Cpu cpu,
      AddressSpace space,
      LoadedObjects objects,
      LibraryCache libraries,
      InstructionBudget budget,
      MachineConfig config,
      EventSink events,
      Runnable checkStop) {}

  /** Loads a program and leaves the CPU at its first instruction. */
  void load(Path path, ElfImage image);

  /** Reports what the guest learns of the host's files. */
  default void listenToInputs(InputListener listener) {}

  /** Called once when the run has ended, however it did. */
  default void finish() {}

  /** One line on what the guest was denied, if it was denied anything. */
  default Optional<String> refusals() {
    return Optional.empty();
  }

  /** Where the code for an address is stored at first. Firmware may copy it to where it runs. */
  default long loadAddress(long address) {
    return address;
  }

  /**
   * Puts a thread on the CPU, ready to run. Returns false if only time has passed.
   *
   * @param hasSuspendedCall tells whether a thread has a call into Java that is waiting to resume
   */
  boolean dispatch(IntPredicate hasSuspendedCall);

  /** How many instructions the dispatched thread may run. */
  long budget();

  /** Charges the running thread for a stop that came before its budget was used up. */
  void chargeTrap();

  /** Handles a stop of the CPU that no intercept has taken. */
  void handle(Stop stop);

  /** Handles an invalid access to memory, made by the guest or by Java on its behalf. */
  void badAccess(long address);

  /** Reports to a controller from now on, and returns the means to inject signals. */
  SignalControl controlWith(Controller controller);

  /** The number of the running thread. */
  int threadId();

  /** The number of the running task of an RTOS, or of the one that a handler has interrupted. */
  default int taskId() {
    return 0;
  }

  /** The address of the running thread's block of memory for a Java runtime. */
  long threadStorage();

  /** The numbers of the threads that have not exited, in rising order. */
  List<Integer> threads();

  /** A copy of the registers of a thread that has not exited. */
  Registers registersOf(int thread);

  /** The saved CPU context of a thread that is not running. */
  default long contextOf(int thread) {
    throw new IllegalArgumentException("no thread " + thread);
  }

  /**
   * Asks before each signal, with its number and its siginfo_t, whether the thread is to get it.
   */
  default void filterSignals(BiPredicate<Integer, byte[]> filter) {}

  /** Sends a signal to the running thread, if the platform has signals. */
  default void raise(int number) {}

  /** The aligned word of a device's register, if reading it changes nothing. */
  default OptionalInt peek(long address) {
    return OptionalInt.empty();
  }

  /** Whether instructions change more than memory and registers, so that none can be skipped. */
  default boolean hasDevices() {
    return false;
  }

  /** Empty if the platform has no timer that the guest schedules by. */
  default Optional<TickControl> ticks() {
    return Optional.empty();
  }

  /** Empty if the platform never switches threads. */
  default Optional<ThreadScheduler> scheduler() {
    return Optional.empty();
  }
}
