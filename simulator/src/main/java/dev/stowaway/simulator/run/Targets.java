package dev.stowaway.simulator.run;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.toolchain.Target;

/** The compiler driver and the machine each have a type for an ISA, with the same spellings. */
public final class Targets {
  private Targets() {}

  public static Target of(Isa isa) {
    return Target.named(isa.toString());
  }

  public static Isa isaOf(Target target) {
    return Isa.named(target.id()).orElseThrow();
  }
}
