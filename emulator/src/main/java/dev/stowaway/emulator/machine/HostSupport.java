package dev.stowaway.emulator.machine;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.host.Sysroot;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Tells which ISAs this host can run. */
public final class HostSupport {
  private HostSupport() {}

  /** Why programs of an ISA cannot be run here, with the remedy. */
  public static Optional<String> problem(Isa isa) {
    try {
      MachineType.of(isa).engine().get().close();
      return Optional.empty();
    } catch (StowawayException e) {
      return Optional.ofNullable(e.getMessage());
    }
  }

  /** The sysroot that dynamically linked programs of an ISA get when none is named. */
  public static Optional<Path> sysroot(Isa isa) {
    return MachineType.of(isa)
        .linux()
        .flatMap(abi -> Sysroot.find(abi.triplet(), abi.loader(), List.of()))
        .map(Sysroot::root);
  }
}
