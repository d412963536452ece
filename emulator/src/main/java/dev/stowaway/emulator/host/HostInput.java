package dev.stowaway.emulator.host;

import dev.stowaway.emulator.RunEnded;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Reads standard input a line at a time, as a terminal does. A program can then be used
 * interactively, and what each read returns does not depend on when the host's bytes arrive.
 */
final class HostInput {
  private static final int BUFFER_SIZE = 1 << 16;
  private static final long POLL_MILLIS = 20;

  private final InputStream host;
  private final Runnable checkStop;
  private byte[] buffer = new byte[0];
  private int position;
  private int end;

  HostInput(InputStream host, Runnable checkStop) {
    this.host = host;
    this.checkStop = checkStop;
  }

  byte[] readLine(int most) {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    while (line.size() < most && (position < end || fill())) {
      byte next = buffer[position++];
      line.write(next);
      if (next == '\n') {
        break;
      }
    }
    return line.toByteArray();
  }

  private boolean fill() {
    buffer = buffer.length == 0 ? new byte[BUFFER_SIZE] : buffer;
    position = 0;
    try {
      end = host.available() > 0 ? host.read(buffer) : readCheckingForStop();
    } catch (IOException | ExecutionException e) {
      throw RunEnded.unsupported("standard input cannot be read; check what it is redirected from");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw RunEnded.atLimit("the run was interrupted");
    }
    return end > 0;
  }

  /** A read that blocks cannot be interrupted, so another thread makes it. */
  private int readCheckingForStop() throws ExecutionException, InterruptedException {
    FutureTask<Integer> read = new FutureTask<>(() -> host.read(buffer));
    Thread reader = new Thread(read, "stowaway-stdin");
    reader.setDaemon(true);
    reader.start();
    while (true) {
      try {
        return read.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException stillWaiting) {
        checkStop.run();
      }
    }
  }
}
