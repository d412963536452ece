package dev.stowaway.emulator.cortexm;

import dev.stowaway.emulator.arm.CortexMCpu;

/** The core's cycles since reset: one for each instruction, and those that it has slept through. */
final class Clock {
  static final long NEVER = Long.MAX_VALUE;

  private final CortexMCpu cpu;
  private long offset;

  Clock(CortexMCpu cpu) {
    this.cpu = cpu;
    offset = -cpu.instructions();
  }

  long now() {
    return cpu.instructions() + offset;
  }

  void leapTo(long cycle) {
    offset += Math.max(cycle - now(), 0);
  }
}
