package dev.stowaway.emulator;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.Limits;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.engine.Engine;
import dev.stowaway.emulator.file.KeptFiles;
import dev.stowaway.emulator.memory.AddressSpace;

/** A CPU with its memory: the part of a machine that is costly to make. */
class Hardware {
  final Target target;
  final Engine engine;
  final AddressSpace space;
  final Cpu cpu;
  final KeptFiles files = new KeptFiles();

  Hardware(Isa isa, Limits limits) {
    target = Engines.target(isa);
    engine = target.openEngine();
    space = new AddressSpace(engine, target.layout(), limits.get(Limit.MEMORY));
    try {
      cpu = target.startCpu(engine, space);
    } catch (RuntimeException e) {
      destroy();
      throw e;
    }
  }

  /**
   * Runs the CPU.
   *
   * @param common whether every run of the program does just the same up to here
   */
  Stop run(long budget, boolean common) {
    return cpu.run(budget);
  }

  /** Its machine is done with it. */
  void release() {
    destroy();
  }

  final void destroy() {
    engine.close();
    space.close();
  }
}
