package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.vfs.Folder;
import dev.stowaway.emulator.linux.vfs.Node;
import dev.stowaway.emulator.memory.GuestMemory;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An open directory. Its position counts entries, of which it takes a new list at each rewind. */
final class OpenFolder implements OpenFile {
  // The fields of struct linux_dirent64.
  private static final int D_NAME = 19;
  private static final int D_TYPE_SHIFT = 12;

  private final Folder folder;
  private List<String> names = List.of();
  private long position;

  OpenFolder(Folder folder) {
    this.folder = folder;
  }

  @Override
  public Optional<Node> node() {
    return Optional.of(folder);
  }

  @Override
  public FileStatus status() {
    return FileStatus.of(folder);
  }

  @Override
  public byte[] read(int most) {
    throw Errno.EISDIR.failure();
  }

  @Override
  public long seek(long offset, int whence) {
    long target = whence == SeekableFile.SEEK_CUR ? position + offset : offset;
    Errno.EINVAL.when(
        target < 0 || (whence != SeekableFile.SEEK_SET && whence != SeekableFile.SEEK_CUR));
    position = target;
    return position;
  }

  /** Each change to a folder reaches the host at once. */
  @Override
  public void sync() {}

  /** The next entries that fit in so many bytes, as {@code getdents64} gives them. */
  byte[] entries(int room) {
    Errno.ENOENT.when(folder.links() == 0);
    if (position == 0 || names.isEmpty()) {
      names = Stream.concat(Stream.of(".", ".."), folder.list().stream()).toList();
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (; position < names.size(); position++) {
      String name = names.get((int) position);
      Node node = folder.find(name);
      if (node != null) {
        byte[] text = name.getBytes(StandardCharsets.UTF_8);
        int size = (D_NAME + text.length + Long.BYTES) & -Long.BYTES;
        if (out.size() + size > room) {
          Errno.EINVAL.when(out.size() == 0);
          break;
        }
        ByteBuffer entry = GuestMemory.structure(size).putLong(node.inode()).putLong(position + 1);
        entry.putShort((short) size).put((byte) (node.mode() >> D_TYPE_SHIFT)).put(text);
        out.writeBytes(GuestMemory.bytesOf(entry));
      }
    }
    return out.toByteArray();
  }
}
