package dev.stowaway.emulator.linux;

import java.util.function.IntFunction;

/** A character device that takes any write, and reads from a source of so many bytes. */
record Device(IntFunction<byte[]> source) implements OpenFile {
  @Override
  public Status status() {
    return new Status(S_IFCHR, 0, 0);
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
