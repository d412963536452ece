package dev.stowaway.traces.format;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.support.file.FileErrors;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Streams a trace to a file. A trace that is closed without {@link #finish}, or whose JVM is
 * stopped, has no outcome line and reads as cut.
 *
 * <p>Encoding takes as long as running the guest, so another thread writes one batch of entries
 * while the next is gathered.
 */
public final class TraceWriter implements AutoCloseable {
  /** A batch's size, in lines of a typical event. After Ctrl-C, two must be written in time. */
  private static final int BATCH_WEIGHT = 1000;

  private static final int BYTES_PER_WEIGHT = 128;

  /** The first events are flushed one by one, so that a short run that hangs loses none. */
  private static final int EAGER_EVENTS = 1000;

  /** How long Ctrl-C waits for a trace that goes to a pipe which nobody reads. */
  private static final long CLOSING_MILLIS = 400;

  private static final Set<TraceWriter> OPEN = ConcurrentHashMap.newKeySet();

  private static final Executor BACKGROUND =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "trace writer");
            thread.setDaemon(true);
            return thread;
          });

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(TraceWriter::closeAll));
  }

  private final String name;
  private final TraceOutput out;
  private List<Entry> batch = new ArrayList<>();
  private int weight;
  private CompletableFuture<Void> writing = CompletableFuture.completedFuture(null);
  private long events;
  private boolean closed;

  TraceWriter(String name, OutputStream file, Header header) throws IOException {
    this.name = name;
    this.out = new TraceOutput(file, name.endsWith(".gz"), header);
    OPEN.add(this);
  }

  /** Writes the header. The trace is compressed if the file's name ends in {@code .gz}. */
  public static TraceWriter create(String name, OutputStream file, Header header) {
    try {
      return new TraceWriter(name, file, header);
    } catch (IOException e) {
      throw FileErrors.cannotWrite(name, e);
    }
  }

  public synchronized void write(Entry entry) {
    if (closed) {
      return; // After Ctrl-C, the guest runs on for a moment.
    }
    try {
      batch.add(entry);
      weight += weightOf(entry);
      if (entry instanceof Step step) {
        events = step.number();
      }
      if (events <= EAGER_EVENTS) {
        out.write(takeBatch());
        if (entry instanceof Step) {
          out.flush();
        }
      } else if (weight >= BATCH_WEIGHT) {
        writeInBackground(takeBatch());
      }
    } catch (IOException e) {
      throw failed(e);
    }
  }

  /** Writes the last line and closes the file. */
  public synchronized void finish(Outcome outcome) {
    if (closed) {
      return;
    }
    try {
      out.write(takeBatch());
      out.write(outcome, events);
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
    try {
      out.write(takeBatch());
      out.flush();
      out.close();
    } catch (IOException e) {
      throw failed(e);
    } finally {
      OPEN.remove(this);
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

  private static int weightOf(Entry entry) {
    if (entry instanceof Step step) {
      if (step.event() instanceof MachineEvent.Output output) {
        return 1 + output.bytes().length() / BYTES_PER_WEIGHT;
      }
      return step.event() instanceof MachineEvent.Input input
          ? 1 + input.bytes().length() / BYTES_PER_WEIGHT
          : 1;
    } else if (entry instanceof Note.Stack stack) {
      return 1 + stack.frames().size();
    }
    // These notes are rare and may be as large as a library, so each fills a batch.
    return entry instanceof Note.Code || entry instanceof Note.Embedded ? BATCH_WEIGHT : 1;
  }

  /** Waits for the batch before it, so the output is free when this returns. */
  private List<Entry> takeBatch() throws IOException {
    try {
      writing.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof UncheckedIOException unchecked) {
        throw unchecked.getCause();
      }
      throw e;
    }
    List<Entry> taken = batch;
    batch = new ArrayList<>();
    weight = 0;
    return taken;
  }

  private void writeInBackground(List<Entry> entries) {
    writing =
        CompletableFuture.runAsync(
            () -> {
              try {
                out.write(entries);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            },
            BACKGROUND);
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
}
