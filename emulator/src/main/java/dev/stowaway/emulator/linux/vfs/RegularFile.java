package dev.stowaway.emulator.linux.vfs;

import dev.stowaway.emulator.linux.abi.Errno;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A file with contents. They are the host's until the guest opens it to write, and from then on a
 * private copy, unless the run may change the host.
 */
public final class RegularFile extends Node {
  private long size;
  private @Nullable FileChannel channel;
  private boolean writable;
  private boolean opened;
  private int users;

  RegularFile(FileTree tree, int mode, long size) {
    super(tree, mode);
    this.size = size;
  }

  @Override
  public long size() {
    return size;
  }

  /**
   * Makes the contents available until {@link #release}.
   *
   * @param truncates whether they are dropped, so that the run does not depend on them
   */
  public void acquire(boolean writes, boolean truncates) {
    tree.tell(this, () -> open(writes || truncates, truncates));
    users++;
    if (truncates) {
      resize(0);
    }
  }

  private void open(boolean writes, boolean truncates) throws IOException {
    if (writes && !writable && tree.changesHost()) {
      use(tree.host().openToWrite(hostPath()), true);
    } else if (channel == null && !(truncates && !tree.changesHost())) {
      use(tree.source().open(hostPath()), false);
    }
    if (!opened && !truncates && origin != null) {
      tree.listener().opened(origin, channel());
    }
    opened = true;
    if (writes && !writable) {
      FileChannel copy = tree.privateFile();
      for (long done = 0, count = 1; !truncates && count > 0; done += count) {
        count = channel().transferTo(done, Long.MAX_VALUE, copy);
      }
      use(copy, true);
    }
    size = channel().size();
  }

  void use(FileChannel next, boolean canWrite) throws IOException {
    tree.replace(channel, next);
    channel = next;
    writable = canWrite;
  }

  public void release() {
    users--;
    closeIfUnused();
  }

  /** A private copy has no name on the host, so it stays open while the guest can reach it. */
  void closeIfUnused() {
    if (users == 0 && (tree.changesHost() || !writable || names.isEmpty())) {
      tree.tell(this, () -> tree.replace(channel, null));
      channel = null;
      writable = false;
    }
  }

  /** As much of a range as lies within the file. */
  public ByteBuffer read(long offset, int most) {
    ByteBuffer bytes = ByteBuffer.allocate((int) Math.max(0, Math.min(most, size - offset)));
    tree.tell(
        this,
        () -> {
          int count = 0;
          while (bytes.hasRemaining() && count >= 0) {
            count = channel().read(bytes, offset + bytes.position());
          }
        });
    return bytes.flip();
  }

  public void write(long offset, ByteBuffer bytes) {
    long end = offset + bytes.remaining();
    Errno.EINVAL.when(end < 0);
    grow(end);
    tree.tell(
        this,
        () -> {
          while (bytes.hasRemaining()) {
            channel().write(bytes, end - bytes.remaining());
          }
        });
    touch();
  }

  public void resize(long newSize) {
    if (newSize > size) {
      write(newSize - 1, ByteBuffer.allocate(1));
    } else {
      tree.tell(this, () -> channel().truncate(newSize));
      size = newSize;
      touch();
    }
  }

  public void sync() {
    if (tree.changesHost()) {
      tree.tell(this, () -> channel().force(true));
    }
  }

  private void grow(long end) {
    if (end > size) {
      tree.charge(end - size);
      size = end;
    }
  }

  private FileChannel channel() {
    return Objects.requireNonNull(channel, "the file is not open");
  }
}
