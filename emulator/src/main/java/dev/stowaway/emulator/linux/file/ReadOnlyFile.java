package dev.stowaway.emulator.linux.file;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.emulator.host.SharedObject;
import dev.stowaway.emulator.linux.vfs.Node;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/**
 * An open file whose contents are in the host's memory: a library, or text that the kernel made.
 */
final class ReadOnlyFile extends SeekableFile {
  private final String guestPath;
  private final ByteBuffer contents;
  private final FileStatus status;
  private final Optional<ElfImage> image;

  ReadOnlyFile(SharedObject library) {
    guestPath = library.guestPath();
    contents = library.image().bytes();
    status = new FileStatus(Node.S_IFREG, library.inode(), contents.limit());
    image = Optional.of(library.image());
  }

  ReadOnlyFile(Node node, String text) {
    guestPath = node.path();
    contents = StandardCharsets.UTF_8.encode(text);
    status = FileStatus.of(node);
    image = Optional.empty();
  }

  @Override
  public FileStatus status() {
    return status;
  }

  @Override
  long size() {
    return contents.limit();
  }

  @Override
  String guestPath() {
    return guestPath;
  }

  @Override
  ByteBuffer slice(long offset, int most) {
    int start = (int) Math.min(offset, contents.limit());
    return contents.slice(start, Math.min(most, contents.limit() - start));
  }

  @Override
  Optional<ElfImage> image() {
    return image;
  }
}
