package dev.stowaway.traces.format;

import dev.stowaway.abi.event.Outcome;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/**
 * The bytes of a trace, which reach the file in blocks of whole lines.
 *
 * <p>When to flush depends on the entries alone and never on a clock, since a flush shows in the
 * bytes of a gzip file and equal runs must give equal files.
 */
final class TraceOutput {
  private static final int BLOCK_SIZE = 1 << 16;

  private final OutputStream out;
  private final ByteArrayOutputStream block = new ByteArrayOutputStream(2 * BLOCK_SIZE);
  private final LineEncoder encoder = new LineEncoder(block);

  TraceOutput(OutputStream file, boolean gzip, Header header) throws IOException {
    out = gzip ? new FastGzip(file) : file;
    encoder.write(header);
    flush();
  }

  void write(List<Entry> entries) throws IOException {
    for (Entry entry : entries) {
      if (entry instanceof Step step) {
        encoder.write(step);
      } else {
        encoder.write((Note) entry);
      }
      if (block.size() >= BLOCK_SIZE) {
        flush();
      }
    }
  }

  void write(Outcome outcome, long events) throws IOException {
    encoder.write(outcome, events);
  }

  void flush() throws IOException {
    block.writeTo(out);
    block.reset();
    out.flush();
  }

  /** Drops what has not been flushed. */
  void close() throws IOException {
    out.close();
  }

  /** A gzip stream that can be read up to its last flush. */
  private static final class FastGzip extends GZIPOutputStream {
    FastGzip(OutputStream file) throws IOException {
      super(file, BLOCK_SIZE, /* syncFlush= */ true);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }
}
