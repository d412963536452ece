package dev.stowaway.emulator.linux.file;

import java.util.function.IntFunction;

/** A character device that discards writes, and gets the bytes to read from a function. */
record DeviceFile(IntFunction<byte[]> source) implements OpenFile {
  @Override
  public FileStatus status() {
    return new FileStatus(S_IFCHR, 0, 0);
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
