package dev.stowaway.simulator.debug;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.simulator.monitor.Monitor;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Repeatable;
import dev.stowaway.simulator.run.Streams;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Serves a run to gdb, forwards and backwards (docs/gdb.md). Going back is running again, so each
 * run writes to private copies of the host's files.
 *
 * @param monitored whether the monitor watches, and stops the run where an invariant breaks
 * @param onHost the same run with its writes going to the host, if it can write any file. It is
 *     made once, when gdb has finished.
 * @param say prints a line of Stowaway's own
 */
public record GdbServer(
    Repeatable run, Optional<Repeatable> onHost, boolean monitored, Consumer<String> say) {
  private static final int SIGKILL = 9;

  /**
   * How a debugged run ended.
   *
   * @param outcome empty if gdb killed the program
   * @param violated whether the monitor found a broken invariant
   */
  public record Result(Optional<Outcome> outcome, boolean violated) {
    public int status() {
      return outcome.map(Outcome::status).orElse(128 + SIGKILL);
    }
  }

  /** Waits for gdb on a port of the loopback interface, or on any free one for 0. */
  public Result listen(int port, Streams streams) {
    try (Socket socket = accept(port)) {
      socket.setTcpNoDelay(true);
      return serve(new Connection(socket.getInputStream(), socket.getOutputStream()), streams);
    } catch (IOException e) {
      throw new StowawayException(
          "cannot listen on port %d (%s); choose another, or 0 for any that is free"
              .formatted(port, e.getMessage()),
          e);
    }
  }

  private Socket accept(int port) throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket server = new ServerSocket(port, 1, loopback)) {
      say.accept(
          "waiting for: gdb-multiarch -ex 'target remote %s:%d'"
              .formatted(loopback.getHostAddress(), server.getLocalPort()));
      return server.accept();
    }
  }

  public Result serve(Connection connection, Streams guest) {
    RepeatedStreams streams = new RepeatedStreams(guest);
    Session session = new Session(connection, new History(streams::forgetFuture));
    Set<String> violations = new HashSet<>();
    Goal goal = new Goal.Position(1, StopReply.stepped(0));
    while (true) {
      Execution execution = new Execution(session, goal);
      try {
        Outcome outcome = execute(run, execution, streams, violations);
        writeFiles(session, execution, streams, violations);
        session.ended(outcome);
        return new Result(Optional.of(outcome), !violations.isEmpty());
      } catch (Execution.Abandoned abandoned) {
        if (abandoned.next.isPresent()) {
          goal = abandoned.next.get();
          continue;
        }
        writeFiles(session, execution, streams, violations);
        if (abandoned.getCause() instanceof StowawayException broken) {
          throw broken;
        }
        return new Result(Optional.empty(), !violations.isEmpty());
      }
    }
  }

  /** Leaves the host's files as the program would have, had it run once as far as it now has. */
  private void writeFiles(
      Session session, Execution last, RepeatedStreams streams, Set<String> violations) {
    if (onHost.isPresent()) {
      try {
        Goal.Quit quit = new Goal.Quit(last.inferior().port().position());
        execute(onHost.get(), new Execution(session, quit), streams, violations);
      } catch (Execution.Abandoned reached) {
        // That is how such a run ends.
      }
    }
  }

  private Outcome execute(
      Repeatable which, Execution execution, RepeatedStreams streams, Set<String> violations) {
    List<Instrument> instruments = new ArrayList<>(execution.instruments());
    if (monitored) {
      instruments.add(
          Monitor.windingDown(
              violation -> {
                execution.violated(violation.describe());
                if (violations.add(violation.describe())) {
                  say.accept(violation.describe());
                }
              }));
    }
    return which.run(streams.forNewRun(), instruments);
  }
}
