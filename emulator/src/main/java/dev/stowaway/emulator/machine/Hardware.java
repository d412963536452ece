package dev.stowaway.emulator.machine;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.Limits;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.host.LibraryCache;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.unicorn.Engine;

/** A CPU with its memory: the part of a machine that is costly to make. */
class Hardware {
  final MachineType type;
  final Engine engine;
  final AddressSpace space;
  final Cpu cpu;
  final LibraryCache libraries = new LibraryCache();

  Hardware(Isa isa, Limits limits) {
    type = MachineType.of(isa);
    engine = type.engine().get();
    space = new AddressSpace(engine, type.layout(), limits.get(Limit.MEMORY));
    try {
      cpu = type.cpu().apply(engine, space);
    } catch (RuntimeException e) {
      destroy();
      throw e;
    }
  }

  /** Runs the CPU. {@code sameInEveryRun} says that no run can have differed up to here. */
  Stop run(long budget, boolean sameInEveryRun) {
    return cpu.run(budget);
  }

  /** Called when the machine that uses this hardware is closed. */
  void release() {
    destroy();
  }

  final void destroy() {
    engine.close();
    space.close();
  }
}
