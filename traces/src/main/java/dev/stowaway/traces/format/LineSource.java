package dev.stowaway.traces.format;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** Splits a plain or gzip stream into lines of limited length. A cut gzip stream just ends. */
final class LineSource implements Closeable {

  private static final int BUFFER_SIZE = 1 << 16;

  private final InputStream in;
  private final long maxLength;
  private byte[] buffer = new byte[BUFFER_SIZE];
  private int start;
  private int end;
  private long number;
  private boolean ended;

  /** A line that is longer than the limit. */
  static final class TooLong extends IOException {}

  /** Java 17 seeks in a file to tell how much is available, and that fails on a pipe. */
  private static final class Unseeking extends FilterInputStream {
    Unseeking(InputStream file) {
      super(file);
    }

    /** Gzip looks for a further member only if this is above 0. */
    @Override
    public int available() {
      return 1;
    }
  }

  LineSource(InputStream file, long maxLength) throws IOException {
    this.maxLength = maxLength;
    InputStream buffered = new BufferedInputStream(new Unseeking(file));
    buffered.mark(2);
    boolean gzip = (buffered.read() | buffered.read() << 8) == GZIPInputStream.GZIP_MAGIC;
    buffered.reset();
    in = gzip ? new GZIPInputStream(buffered, BUFFER_SIZE) : buffered;
  }

  /** The number of the line that was last asked for, from 1. */
  long number() {
    return number;
  }

  /** Whether the stream ended before that line did. */
  boolean ended() {
    return ended;
  }

  byte @Nullable [] next() throws IOException {
    number++;
    int length = 0;
    while (!ended) {
      for (; start + length < end; length++) {
        if (buffer[start + length] == '\n') {
          return take(length + 1);
        }
      }
      if (length > maxLength) {
        throw new TooLong();
      }
      fill();
    }
    return length == 0 ? null : take(length);
  }

  private byte[] take(int length) throws TooLong {
    if (length > maxLength) {
      throw new TooLong();
    }
    start += length;
    return Arrays.copyOfRange(buffer, start - length, start);
  }

  private void fill() throws IOException {
    if (start > 0) {
      System.arraycopy(buffer, start, buffer, 0, end - start);
      end -= start;
      start = 0;

    } else if (end == buffer.length) {
      buffer = Arrays.copyOf(buffer, (int) Math.min(2L * end, maxLength + 1));
    }
    try {
      int count = in.read(buffer, end, buffer.length - end);
      ended = count < 0;
      end += Math.max(count, 0);
    } catch (EOFException cutGzip) {
      ended = true;
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
