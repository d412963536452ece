package dev.stowaway.emulator;

import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.engine.Engine;
import dev.stowaway.emulator.linux.LinuxAbi;
import dev.stowaway.emulator.memory.AddressSpace;

/** All that the machine knows of one ISA. Each has a package, with the same files. Internal. */
public interface Target {
  Engine openEngine();

  Cpu startCpu(Engine engine, AddressSpace space);

  LinuxAbi linux();
}
