package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.linux.abi.Errno;
import java.nio.ByteBuffer;

/** A pipe between the threads of the guest. */
final class Pipe {
  private static final int CAPACITY = 1 << 16;

  /** A write of up to this many bytes is never split. */
  private static final int PIPE_BUF = 4096;

  private final ByteBuffer buffer = ByteBuffer.allocate(CAPACITY);
  private boolean readerClosed;
  private boolean writerClosed;
  private long readerWakeUps;
  private long writerWakeUps;

  final class ReadEnd implements OpenFile {
    @Override
    public int poll() {
      return (buffer.position() > 0 ? POLLIN : 0) | (writerClosed ? POLLHUP : 0);
    }

    @Override
    public long wakeUps(int events) {
      return readerWakeUps + (writerClosed ? 1 : 0);
    }

    @Override
    public int available() {
      return buffer.position();
    }

    @Override
    public byte[] read(int most) {
      writerWakeUps += buffer.remaining() < PIPE_BUF ? 1 : 0;
      byte[] bytes = new byte[Math.min(most, buffer.position())];
      buffer.flip().get(bytes).compact();
      return bytes;
    }

    @Override
    public void close() {
      readerClosed = true;
    }
  }

  final class WriteEnd implements OpenFile {
    @Override
    public int poll() {
      return (buffer.remaining() >= PIPE_BUF ? POLLOUT : 0) | (readerClosed ? POLLERR : 0);
    }

    @Override
    public long wakeUps(int events) {
      return writerWakeUps + (readerClosed ? 1 : 0);
    }

    @Override
    public int write(byte[] bytes, int offset) {
      Errno.EPIPE.when(readerClosed);
      readerWakeUps++;
      int count = Math.min(bytes.length - offset, buffer.remaining());
      buffer.put(bytes, offset, count);
      return count;
    }

    @Override
    public void close() {
      writerClosed = true;
    }
  }
}
