package dev.stowaway.emulator.machine;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.emulator.MachineConfig;
import dev.stowaway.emulator.platform.Controller;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Makes machines for many runs of one program, many times faster than {@link Machine#load}. Each
 * must be closed before the next is made, and all must be set up alike, with the same input and
 * intercepts: only the choices of their {@link Controller} may differ.
 */
public final class WarmStart implements Machine.Loader, AutoCloseable {
  /** The engine never frees the code that it has dropped, so it is replaced now and then. */
  private static final int RUNS_PER_ENGINE = 2000;

  private @Nullable WarmHardware hardware;
  private int runs;

  @Override
  public Machine load(Path program, ElfImage image, MachineConfig config, EventSink events) {
    if (hardware == null || runs++ == RUNS_PER_ENGINE) {
      close();
      hardware = new WarmHardware(image.isa(), config.limits());
    }
    return Machine.loadOn(hardware, program, image, config, events);
  }

  @Override
  public void close() {
    if (hardware != null) {
      hardware.destroy();
    }
    hardware = null;
    runs = 0;
  }
}
