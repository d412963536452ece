package dev.stowaway.simulator.debug;

import dev.stowaway.simulator.run.Streams;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.HashSet;
import java.util.Set;

/** Gives many runs of a program the same input, and shows only output that none has written yet. */
final class RepeatedStreams {
  private final Streams host;
  private final ByteArrayOutputStream input = new ByteArrayOutputStream();
  private final Set<String> warned = new HashSet<>();
  private final Output stdout;
  private final Output stderr;

  RepeatedStreams(Streams host) {
    this.host = host;
    stdout = new Output(host.stdout());
    stderr = new Output(host.stderr());
  }

  Streams forNewRun() {
    stdout.written = 0;
    stderr.written = 0;
    InputStream stdin =
        new SequenceInputStream(new ByteArrayInputStream(input.toByteArray()), new Input());
    return new Streams(
        stdin,
        stdout,
        stderr,
        warning -> {
          if (warned.add(warning)) {
            host.warnings().accept(warning);
          }
        });
  }

  /** The run has been changed, so all that it writes from here on is new. */
  void forgetFuture() {
    stdout.shown = stdout.written;
    stderr.shown = stderr.written;
  }

  private final class Input extends InputStream {
    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      int count = host.stdin().read(buffer, offset, length);
      input.write(buffer, offset, Math.max(0, count));
      return count;
    }
  }

  private static final class Output extends OutputStream {
    private final OutputStream out;
    private long written;
    private long shown;

    Output(OutputStream out) {
      this.out = out;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      int old = (int) Math.min(length, shown - written);
      out.write(bytes, offset + old, length - old);
      out.flush();
      written += length;
      shown = Math.max(shown, written);
    }
  }
}
