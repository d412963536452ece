package dev.stowaway.cli.options;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.cli.output.Console;
import dev.stowaway.simulator.debug.Connection;
import dev.stowaway.simulator.debug.GdbServer;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.support.text.Text;
import java.io.InputStream;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The option that hands a run to gdb. */
public final class GdbOption {
  private static final String STANDARD_STREAMS = "-";
  private static final int LAST_PORT = 65535;

  @Option(
      names = "--gdb",
      paramLabel = "PORT",
      description =
          "Wait for gdb on this loopback port (0: any), or with - on the standard streams.")
  Optional<String> port = Optional.empty();

  private Optional<Connection> piped = Optional.empty();

  public boolean isGiven() {
    return port.isPresent();
  }

  /**
   * Refuses a bad value, and the named options if any of them is given too. It must come before any
   * slow work, since a gdb on the standard streams is already waiting.
   */
  public void prepare(Console console, boolean conflict, String options) {
    String value = port.orElse(STANDARD_STREAMS);
    if (!value.equals(STANDARD_STREAMS)
        && !(value.matches("[0-9]{1,5}") && Integer.parseInt(value) <= LAST_PORT)) {
      throw new StowawayException(
          "%s is not a port; give --gdb a number up to %d, or -"
              .formatted(Text.quote(value), LAST_PORT));
    }
    if (isGiven() && conflict) {
      throw new StowawayException(
          "under --gdb a run waits, and is made many times; leave out " + options);
    }
    piped =
        port.filter(STANDARD_STREAMS::equals)
            .map(unused -> new Connection(console.stdin(), console.stdout()));
  }

  public GdbServer.Result serve(GdbServer server, Console console) {
    Streams guest = console.forGuest();
    if (piped.isEmpty()) {
      return server.listen(Integer.parseInt(port.orElseThrow()), guest);
    }
    return server.serve(
        piped.get(), guest.withInput(InputStream.nullInputStream()).withOutput(console.stderr()));
  }
}
