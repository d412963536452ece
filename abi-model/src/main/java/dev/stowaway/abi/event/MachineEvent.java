package dev.stowaway.abi.event;

import dev.stowaway.abi.AddressRange;
import java.util.List;

/** What the machine did, whichever runtime the guest has. */
public sealed interface MachineEvent extends Event {
  /** A program or shared library was mapped. */
  record Load(String object, List<AddressRange> text) implements MachineEvent {}

  /** A shared library was unmapped. */
  record Unload(String object) implements MachineEvent {}

  /** The running thread created another. */
  record ThreadStart(int child, long stackPointer) implements MachineEvent {}

  /**
   * Another thread runs from here on.
   *
   * @param position how many system calls and throws the old thread had made, which is the same
   *     under every scheme
   */
  record ThreadSwitch(int from, int to, SwitchReason reason, long position)
      implements MachineEvent {}

  /** The running thread ended. */
  record ThreadExit() implements MachineEvent {}

  /** A signal was delivered at {@code pc}. The handler is 0 if the signal ends the process. */
  record Signal(int number, long pc, long handler) implements MachineEvent {}

  /**
   * A Cortex-M core is about to leave the code at {@code pc} for a handler. The registers are still
   * those of that code.
   *
   * @param number that of the Armv7-M exception: 15 for SysTick, 16 for the first interrupt
   */
  record HandlerEntry(int number, long pc, long handler) implements MachineEvent {}

  /**
   * A Cortex-M handler returned to another task than it had interrupted. A task is known by its
   * stack. Task 0 is the code that ran from reset, and the others count up as they first run.
   *
   * @param pc where the task goes on, which for a new one is its entry
   */
  record TaskSwitch(int from, int to, long stackPointer, long pc) implements MachineEvent {}

  /**
   * The running thread has gone to another fiber. Fiber 0 is its own stack, and the others count up
   * as they first run. Only a recording watches for this.
   *
   * @param pc where the fiber goes on, which for a new one is its entry
   * @param ended whether the old fiber's function has returned
   */
  record FiberSwitch(int from, int to, long pc, boolean ended) implements MachineEvent {}

  /** The guest wrote to the host's stream 1 or 2. Each character stands for one byte. */
  record Output(int stream, String bytes) implements MachineEvent {}

  /** The guest read standard input; nothing at its end. Each character stands for one byte. */
  record Input(String bytes) implements MachineEvent {}

  /** A system call that the machine answered with ENOSYS. */
  record UnknownSystemCall(long number, long pc) implements MachineEvent {}

  /** Why a thread stopped running. */
  enum SwitchReason {
    PREEMPTED,
    YIELDED,
    BLOCKED,
    EXITED
  }
}
