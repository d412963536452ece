package dev.stowaway.emulator.linux;

import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.emulator.RunEnded;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The host's three streams. To the guest they are always pipes, whatever they really are. */
final class StandardStreams {
  private static final String LOADER_FAILURE =
      "error while loading shared libraries: ([^:\\p{Cntrl}]+): cannot open shared object file";

  private final GuestProcess process;
  private final Executable program;
  private final HostInput input;
  private long written;

  StandardStreams(GuestProcess process, Executable program, Runnable checkStop) {
    this.process = process;
    this.program = program;
    this.input = new HostInput(process.config.stdin(), checkStop);
  }

  void openIn(Descriptors descriptors) {
    descriptors.open(new Input(), Descriptors.O_RDONLY);
    descriptors.open(new Output(1, process.config.stdout()), Descriptors.O_WRONLY);
    descriptors.open(new Output(2, process.config.stderr()), Descriptors.O_WRONLY);
  }

  private final class Input implements OpenFile {
    @Override
    public byte[] read(int most) {
      byte[] bytes = input.readLine(most);
      if (process.events.listening()) {
        process.events.accept(
            new MachineEvent.Input(new String(bytes, StandardCharsets.ISO_8859_1)));
      }
      return bytes;
    }
  }

  private final class Output implements OpenFile {
    private final int stream;
    private final OutputStream host;

    Output(int stream, OutputStream host) {
      this.stream = stream;
      this.host = host;
    }

    @Override
    public int write(byte[] bytes, int offset) {
      if (program.loader().contains(process.cpu.registers().pc())) {
        explainMissingLibrary(new String(bytes, StandardCharsets.UTF_8));
      }
      long limit = process.config.limits().outputBytes();
      if (written == limit) {
        throw RunEnded.atLimit("the guest wrote more than its limit of " + limit + " bytes");
      }
      int count = (int) Math.min(bytes.length - offset, limit - written);
      try {
        host.write(bytes, offset, count);
        host.flush();
      } catch (IOException e) {
        throw Errno.EPIPE.failure();
      }
      written += count;
      if (process.events.listening()) {
        String text = new String(bytes, offset, count, StandardCharsets.ISO_8859_1);
        process.events.accept(new MachineEvent.Output(stream, text));
      }
      return count;
    }
  }

  /** The dynamic loader's own complaint does not say where we looked, or what to do. */
  private static void explainMissingLibrary(String message) {
    Matcher failure = Pattern.compile(LOADER_FAILURE).matcher(message);
    if (failure.find()) {
      throw RunEnded.unsupported(
          "the program needs "
              + failure.group(1)
              + ", and no such library for its ISA is beside it or in the sysroot;"
              + " install it, or name its folder with --library-path");
    }
  }
}
