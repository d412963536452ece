package dev.stowaway.emulator.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.emulator.MachineConfig;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.support.file.ClosedPipe;
import java.io.IOException;
import java.io.OutputStream;

/** The host's three standard streams. It reports transfers as events and limits the output. */
public final class HostStreams {
  public static final int STDOUT = 1;
  public static final int STDERR = 2;

  private final MachineConfig config;
  private final EventSink events;
  private final HostInput input;
  private long written;

  public HostStreams(MachineConfig config, EventSink events, Runnable checkStop) {
    this.config = config;
    this.events = events;
    this.input = new HostInput(config.stdin(), checkStop);
  }

  /** Reads at most one line. The result is empty at the end of the input. */
  public byte[] read(int most) {
    byte[] bytes = input.readLine(most);
    if (events.listening()) {
      events.accept(new MachineEvent.Input(new String(bytes, ISO_8859_1)));
    }
    return bytes;
  }

  /**
   * Writes the bytes from an offset on, or as many as the limit allows, and returns how many.
   *
   * @throws IOException only for a closed pipe: any other failure is not the guest's to handle
   */
  public int write(int stream, byte[] bytes, int offset) throws IOException {
    long limit = config.limits().get(Limit.OUTPUT);
    if (written == limit) {
      throw RunEnded.atLimit(
          "the guest wrote more than its limit of %s; raise %s, or make it print less"
              .formatted(Limit.OUTPUT.describe(limit), Limit.OUTPUT.option()));
    }
    int count = (int) Math.min(bytes.length - offset, limit - written);
    OutputStream host = stream == STDOUT ? config.stdout() : config.stderr();
    try {
      host.write(bytes, offset, count);
      host.flush();
    } catch (IOException e) {
      if (ClosedPipe.isCauseOf(e)) {
        throw e;
      }
      throw new StowawayException(
          "cannot write the program's output (%s); send it elsewhere".formatted(e.getMessage()), e);
    }
    written += count;
    if (events.listening()) {
      events.accept(new MachineEvent.Output(stream, new String(bytes, offset, count, ISO_8859_1)));
    }
    return count;
  }
}
