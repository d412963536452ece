package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.vfs.Node;
import java.util.Optional;

/** Something that a descriptor refers to. The defaults are a pipe's, and refuse all I/O. */
public interface OpenFile {
  int S_IFIFO = 0x1000;

  int POLLIN = 0x1;
  int POLLOUT = 0x4;
  int POLLERR = 0x8;
  int POLLHUP = 0x10;

  /** Its place in the tree of files, if it has one. */
  default Optional<Node> node() {
    return Optional.empty();
  }

  default FileStatus status() {
    return new FileStatus(S_IFIFO, 0, 0);
  }

  /** Which of the POLL conditions hold now. */
  default int poll() {
    return POLLIN | POLLOUT;
  }

  /** The same with POLLRDNORM and POLLWRNORM, which go with POLLIN and POLLOUT. */
  default int conditions() {
    return poll() | (poll() & (POLLIN | POLLOUT)) << 6;
  }

  /** How often the file has signalled any of some conditions. Each time is an edge to epoll. */
  default long wakeUps(int events) {
    return 0;
  }

  /** Whether a read would not block. */
  default boolean canRead(int most) {
    return (poll() & (POLLIN | POLLHUP)) != 0;
  }

  /** Whether a write would not block. */
  default boolean canWrite(byte[] bytes) {
    return (poll() & (POLLOUT | POLLERR)) != 0;
  }

  /** Reads at most so many bytes; none at the end. Called only when it would not block. */
  default byte[] read(int most) {
    throw Errno.EBADF.failure();
  }

  /** Writes the bytes from an offset on, or some of them, and returns how many. */
  default int write(byte[] bytes, int offset) {
    throw Errno.EBADF.failure();
  }

  default long seek(long offset, int whence) {
    throw Errno.ESPIPE.failure();
  }

  /** How many bytes a read could have at once, as FIONREAD asks. */
  default int available() {
    throw Errno.ENOTTY.failure();
  }

  /** Waits until what was written is stored. */
  default void sync() {
    throw Errno.EINVAL.failure();
  }

  /** Called when the last descriptor for this file is closed. */
  default void close() {}
}
