package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.linux.vfs.Node;
import java.util.Optional;
import java.util.function.IntFunction;

/** A character device that discards writes, and gets the bytes to read from a function. */
record DeviceFile(Node device, IntFunction<byte[]> source) implements OpenFile {
  static final String ZERO = "/dev/zero";

  @Override
  public Optional<Node> node() {
    return Optional.of(device);
  }

  @Override
  public FileStatus status() {
    return FileStatus.of(device);
  }

  @Override
  public byte[] read(int most) {
    return source.apply(most);
  }

  @Override
  public int write(byte[] bytes, int offset) {
    return bytes.length - offset;
  }

  @Override
  public long seek(long offset, int whence) {
    return 0;
  }
}
