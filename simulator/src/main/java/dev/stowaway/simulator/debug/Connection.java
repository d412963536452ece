package dev.stowaway.simulator.debug;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.StowawayException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The link to gdb. A thread of its own reads, so that Ctrl-C is heard while the guest runs. */
public final class Connection {
  /** gdb gives up on a reply after some seconds of silence, and ignores a spare acknowledgement. */
  private static final long KEEP_ALIVE_MILLIS = 500;

  private final OutputStream out;

  /** Empty after the last request. In all-stop mode gdb sends one at a time. */
  private final BlockingQueue<Optional<Request>> requests = new LinkedBlockingQueue<>(2);

  private final AtomicBoolean interrupted = new AtomicBoolean();
  private volatile Runnable wake = () -> {};
  private volatile @Nullable StowawayException failure;
  private boolean acknowledges = true;
  private boolean hasReplied;

  /** Keeps gdb waiting until the program is ready, which may first have to be compiled. */
  public Connection(InputStream in, OutputStream out) {
    this.out = out;
    for (Runnable job : List.<Runnable>of(() -> read(in), this::keepAlive)) {
      Thread thread = new Thread(job, "stowaway-gdb");
      thread.setDaemon(true);
      thread.start();
    }
  }

  static StowawayException dropped() {
    return new StowawayException(
        "the debugger's connection was dropped, so the run ends here; leave gdb by `kill` or `detach`");
  }

  /** The action is run on the reading thread, at a Ctrl-C and at a failure. */
  void onAttention(Runnable action) {
    wake = action;
  }

  boolean needsAttention() {
    return interrupted.get() || hasFailed();
  }

  boolean hasFailed() {
    return failure != null;
  }

  /** Whether Ctrl-C has come since the last call. */
  boolean takeInterrupt() {
    return interrupted.getAndSet(false);
  }

  Request receive() {
    try {
      Request request = requests.take().orElseThrow(() -> Objects.requireNonNull(failure));
      if (acknowledges) {
        write("+");
      }
      acknowledges &= request.kind() != Request.Kind.NO_ACKNOWLEDGEMENTS;
      return request;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw dropped();
    }
  }

  synchronized void send(String reply) {
    hasReplied = true;
    write(PacketReader.frame(reply));
  }

  /** Shows a line in gdb. It may come only before a stop reply or a monitor command's result. */
  void print(String line) {
    send("O" + HexFormat.of().formatHex((line + "\n").getBytes(UTF_8)));
  }

  /** Binary data as a reply carries it. */
  static String escape(ByteBuffer bytes) {
    StringBuilder text = new StringBuilder();
    while (bytes.hasRemaining()) {
      char next = (char) Byte.toUnsignedInt(bytes.get());
      text.append("#$}*".indexOf(next) < 0 ? String.valueOf(next) : "}" + (char) (next ^ 0x20));
    }
    return text.toString();
  }

  private synchronized void keepAlive() {
    try {
      while (!hasReplied && !hasFailed()) {
        if (!requests.isEmpty()) {
          write("+");
        }
        wait(KEEP_ALIVE_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (StowawayException dropped) {
      // The reading thread reports that.
    }
  }

  private synchronized void write(String text) {
    try {
      out.write(text.getBytes(ISO_8859_1));
      out.flush();
    } catch (IOException e) {
      throw Objects.requireNonNullElseGet(failure, Connection::dropped);
    }
  }

  private void read(InputStream in) {
    PacketReader packets =
        new PacketReader(
            in,
            () -> {
              interrupted.set(true);
              wake.run();
            });
    try {
      try {
        Request request = packets.next();
        requests.put(Optional.of(request));
        while (request.kind() != Request.Kind.KILL && request.kind() != Request.Kind.DETACH) {
          Request previous = request;
          request = packets.next();
          // gdb repeats its first packet while Java starts.
          if (request.kind() != Request.Kind.FEATURES || !request.equals(previous)) {
            requests.put(Optional.of(request));
          }
        }
      } catch (IOException | StowawayException e) {
        failure = e instanceof StowawayException named ? named : dropped();
        wake.run();
        requests.put(Optional.empty());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
