package dev.stowaway.emulator;

import dev.stowaway.emulator.linux.Kernel;
import dev.stowaway.emulator.linux.LinuxAbi;

/** An ISA whose programs run on Linux. Internal. */
public interface LinuxTarget extends Target {
  LinuxAbi linux();

  @Override
  default Supervisor supervisor(Supervisor.Parts parts) {
    return new Kernel(linux(), parts);
  }
}
