package dev.stowaway.emulator;

import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.engine.Engine;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.Layout;

/** All that the machine knows of one ISA. Each has a package, with the same files. Internal. */
public interface Target {
  Engine openEngine();

  default Layout layout() {
    return Layout.WIDE;
  }

  Cpu startCpu(Engine engine, AddressSpace space);

  Supervisor supervisor(Supervisor.Parts parts);
}
