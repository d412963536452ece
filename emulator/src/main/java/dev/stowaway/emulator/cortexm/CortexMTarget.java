package dev.stowaway.emulator.cortexm;

import dev.stowaway.emulator.Supervisor;
import dev.stowaway.emulator.Target;
import dev.stowaway.emulator.arm.ArmEngine;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.engine.Engine;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.Layout;
import unicorn.UnicornConst;

/** A Cortex-M microcontroller, with no operating system. */
public final class CortexMTarget implements Target {
  /** The machine's own code must be executable, so it goes at the end of the external RAM. */
  private static final Layout LAYOUT = new Layout(0, MemoryMap.RESERVED, 0, 0x9fff_0000L);

  @Override
  public Engine openEngine() {
    return new ArmEngine(UnicornConst.UC_MODE_THUMB | UnicornConst.UC_MODE_MCLASS);
  }

  @Override
  public Layout layout() {
    return LAYOUT;
  }

  @Override
  public Cpu startCpu(Engine engine, AddressSpace space) {
    return new CortexMCpu(engine, space);
  }

  @Override
  public Supervisor supervisor(Supervisor.Parts parts) {
    return new Board(parts);
  }
}
