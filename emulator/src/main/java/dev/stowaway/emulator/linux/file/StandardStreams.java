package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.host.HostStreams;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.exec.Executable;
import dev.stowaway.emulator.linux.process.GuestProcess;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The host's three streams. To the guest they are always pipes, whatever they really are. */
public final class StandardStreams {
  private static final String LOADER_FAILURE =
      "error while loading shared libraries: ([^:\\p{Cntrl}]+): cannot open shared object file";

  private final GuestProcess process;
  private final Executable program;
  private final HostStreams host;

  public StandardStreams(GuestProcess process, Executable program, Runnable checkStop) {
    this.process = process;
    this.program = program;
    this.host = new HostStreams(process.config, process.events, checkStop);
  }

  public void openIn(Descriptors descriptors) {
    descriptors.open(new StandardInput(), Descriptors.O_RDONLY);
    descriptors.open(new StandardOutput(HostStreams.STDOUT), Descriptors.O_WRONLY);
    descriptors.open(new StandardOutput(HostStreams.STDERR), Descriptors.O_WRONLY);
  }

  private final class StandardInput implements OpenFile {
    @Override
    public byte[] read(int most) {
      return host.read(most);
    }
  }

  private final class StandardOutput implements OpenFile {
    private final int stream;

    StandardOutput(int stream) {
      this.stream = stream;
    }

    @Override
    public int write(byte[] bytes, int offset) {
      if (program.loader().contains(process.cpu.registers().pc())) {
        explainMissingLibrary(new String(bytes, StandardCharsets.UTF_8));
      }
      try {
        return host.write(stream, bytes, offset);
      } catch (IOException closed) {
        throw Errno.EPIPE.failure();
      }
    }
  }

  /** Replaces the dynamic loader's message, which does not say where we looked or what to do. */
  private static void explainMissingLibrary(String message) {
    Matcher failure = Pattern.compile(LOADER_FAILURE).matcher(message);
    if (failure.find()) {
      throw RunEnded.unsupported(
          "the program needs "
              + failure.group(1)
              + ", and no such library for its ISA is on its run path, in the sysroot or beside it;"
              + " install it, or name its folder with --library-path");
    }
  }
}
