package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.linux.abi.Errno;
import java.nio.ByteBuffer;

/** A regular file whose contents are in the host's memory. */
class ReadOnlyFile implements OpenFile {
  static final int SEEK_SET = 0;
  static final int SEEK_CUR = 1;

  private static final int SEEK_END = 2;

  private final ByteBuffer contents;
  private final long inode;
  private long position;

  ReadOnlyFile(ByteBuffer contents, long inode) {
    this.contents = contents;
    this.inode = inode;
  }

  /** As much of a range as lies within the file. */
  final ByteBuffer slice(long offset, long size) {
    Errno.EINVAL.when(offset < 0);
    int start = (int) Math.min(offset, contents.limit());
    return contents.slice(start, (int) Math.min(size, contents.limit() - start));
  }

  @Override
  public FileStatus status() {
    return new FileStatus(S_IFREG, inode, contents.limit());
  }

  @Override
  public byte[] read(int most) {
    ByteBuffer part = slice(position, most);
    byte[] bytes = new byte[part.remaining()];
    part.get(bytes);
    position += bytes.length;
    return bytes;
  }

  @Override
  public long seek(long offset, int whence) {
    long target =
        switch (whence) {
          case SEEK_SET -> offset;
          case SEEK_CUR -> position + offset;
          case SEEK_END -> contents.limit() + offset;
          default -> -1;
        };
    Errno.EINVAL.when(target < 0);
    position = target;
    return position;
  }
}
