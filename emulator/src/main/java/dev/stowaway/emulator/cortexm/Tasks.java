package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.emulator.cpu.Cpu;
import java.util.HashMap;
import java.util.Map;

/**
 * Tells an RTOS's tasks apart with no knowledge of its kernel. A task that is not running has an
 * exception frame on its stack, and it runs again when a handler returns through that frame.
 */
final class Tasks {
  /** Some kernels add a frame to a task's stack, or drop one, to have it run their own code. */
  private static final long SAME_STACK = ExceptionFrame.EXTENDED_SIZE + Integer.BYTES;

  private final Cpu cpu;
  private final EventSink events;
  private final Map<Long, Integer> byFrame = new HashMap<>();
  private int running;
  private int count;
  private long interruptedAt;

  Tasks(Cpu cpu, EventSink events) {
    this.cpu = cpu;
    this.events = events;
  }

  /** The task that is running, or that the running handlers have interrupted. */
  int running() {
    return running;
  }

  /** The core has left Thread mode. */
  void interrupted(ExceptionFrame frame) {
    interruptedAt = frame.address();
  }

  /** The core has returned to Thread mode. */
  void resumed(ExceptionFrame frame) {
    if (Math.abs(frame.address() - interruptedAt) <= SAME_STACK) {
      return;
    }
    int from = running;
    byFrame.put(interruptedAt, from);
    Integer known = byFrame.remove(frame.address());
    running = known != null ? known : ++count;
    if (events.listening()) {
      events.accept(
          new MachineEvent.TaskSwitch(from, running, cpu.stackPointer(), cpu.registers().pc()));
    }
  }
}
