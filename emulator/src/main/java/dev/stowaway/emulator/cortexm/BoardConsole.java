package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.host.HostStreams;
import dev.stowaway.emulator.platform.Platform;
import java.io.IOException;

/** The host's standard streams, which semihosting and the UART share. */
final class BoardConsole {
  private static final int SIGPIPE = 13;

  private final Platform.Parts machine;
  private final HostStreams streams;

  BoardConsole(Platform.Parts machine) {
    this.machine = machine;
    streams = new HostStreams(machine.config(), machine.events(), machine.checkStop());
  }

  /** See {@link HostStreams#read}. */
  byte[] read(int most) {
    return streams.read(most);
  }

  void write(int stream, byte[] bytes) {
    try {
      for (int done = 0; done < bytes.length; ) {
        done += streams.write(stream, bytes, done);
      }
    } catch (IOException closed) {
      // Firmware has no SIGPIPE to end it, and would print for ever.
      long pc = machine.cpu().registers().pc();
      machine.events().accept(new MachineEvent.Signal(SIGPIPE, pc, 0));
      throw RunEnded.with(new Outcome.Killed(SIGPIPE, pc, 0, machine.objects().code().nameAt(pc)));
    }
  }
}
