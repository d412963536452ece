package dev.stowaway.traces;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.Outcome;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/**
 * Streams a trace to a file, whole lines at a time. A trace that is closed without {@link #finish},
 * or whose JVM is stopped, has no outcome line and reads as cut.
 *
 * <p>When to flush depends on the entries alone and never on a clock, since a flush shows in the
 * bytes of a gzip file and equal runs must give equal files.
 */
public final class TraceWriter implements AutoCloseable {
  /** The most that is held back, and so lost if the JVM is killed outright. */
  private static final int BLOCK_SIZE = 1 << 16;

  /** The first events are flushed one by one, so that a short run that hangs loses none. */
  private static final int EAGER_EVENTS = 1000;

  /** How long Ctrl-C waits for a trace that goes to a pipe which nobody reads. */
  private static final long CLOSING_MILLIS = 400;

  private static final Set<TraceWriter> OPEN = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(TraceWriter::closeAll));
  }

  private final String name;
  private final OutputStream out;
  private final ByteArrayOutputStream block = new ByteArrayOutputStream(2 * BLOCK_SIZE);
  private final LineEncoder encoder = new LineEncoder(block);
  private long events;
  private boolean closed;

  TraceWriter(String name, OutputStream file, Header header) throws IOException {
    this.name = name;
    this.out = name.endsWith(".gz") ? new FastGzip(file) : file;
    encoder.write(header);
    flush();
    OPEN.add(this);
  }

  /** Replaces a file with a new trace, so call it only once the run is sure to start. */
  public static TraceWriter create(Path file, Header header) {
    try {
      return new TraceWriter(file.toString(), Files.newOutputStream(file), header);
    } catch (IOException e) {
      throw FileErrors.cannotWrite(file.toString(), e);
    }
  }

  public synchronized void write(Entry entry) {
    if (closed) {
      return; // After Ctrl-C, the guest runs on for a moment.
    }
    try {
      if (entry instanceof Step step) {
        encoder.write(step);
        events = step.number();
      } else {
        encoder.write((Note) entry);
      }
      if (block.size() >= BLOCK_SIZE || (entry instanceof Step && events <= EAGER_EVENTS)) {
        flush();
      }
    } catch (IOException e) {
      throw failed(e);
    }
  }

  /** Writes the last line and closes the file. */
  public synchronized void finish(Outcome outcome) {
    try {
      encoder.write(outcome, events);
    } catch (IOException e) {
      throw failed(e);
    }
    close();
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    OPEN.remove(this);
    try (out) {
      flush();
    } catch (IOException e) {
      throw failed(e);
    }
  }

  private static void closeAll() {
    if (!OPEN.isEmpty()) {
      CompletableFuture.runAsync(() -> OPEN.forEach(TraceWriter::close))
          .exceptionally(unwritable -> null)
          .completeOnTimeout(null, CLOSING_MILLIS, TimeUnit.MILLISECONDS)
          .join();
    }
  }

  private void flush() throws IOException {
    block.writeTo(out);
    block.reset();
    out.flush();
  }

  /** Part of a block may have been written, so nothing more may follow it. */
  private StowawayException failed(IOException cause) {
    closed = true;
    OPEN.remove(this);
    try {
      out.close();
    } catch (IOException again) {
      cause.addSuppressed(again);
    }
    return FileErrors.cannotWrite(name, cause);
  }

  /** A gzip stream that can be read up to its last flush. */
  private static final class FastGzip extends GZIPOutputStream {
    FastGzip(OutputStream file) throws IOException {
      super(file, BLOCK_SIZE, /* syncFlush= */ true);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }
}
