package dev.stowaway.emulator;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.arm.ArmTarget;
import dev.stowaway.emulator.arm64.Arm64Target;
import dev.stowaway.emulator.cortexm.CortexMTarget;
import dev.stowaway.emulator.file.Sysroot;
import dev.stowaway.emulator.x64.X64Target;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** What this host can run. */
public final class Engines {
  private Engines() {}

  /** Why programs of an ISA cannot be run here, with the remedy. */
  public static Optional<String> problem(Isa isa) {
    try {
      target(isa).openEngine().close();
      return Optional.empty();
    } catch (StowawayException e) {
      return Optional.ofNullable(e.getMessage());
    }
  }

  /** The sysroot that dynamically linked programs of an ISA get when none is named. */
  public static Optional<Path> sysroot(Isa isa) {
    if (!(target(isa) instanceof LinuxTarget target)) {
      return Optional.empty();
    }
    var linux = target.linux();
    return Sysroot.find(linux.triplet(), linux.loader(), List.of()).map(Sysroot::root);
  }

  static Target target(Isa isa) {
    return switch (isa) {
      case ARM64 -> new Arm64Target();
      case X86_64 -> new X64Target();
      case ARM -> new ArmTarget();
      case CORTEX_M -> new CortexMTarget();
    };
  }
}
