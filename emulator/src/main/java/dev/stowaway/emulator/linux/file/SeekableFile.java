package dev.stowaway.emulator.linux.file;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.elf.Segment;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.memory.Pages;
import dev.stowaway.emulator.platform.LoadedObjects;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * An open regular file. If it is a shared object, the dynamic loader maps its segments one by one
 * and then closes it, before any of its code runs. The library counts as loaded from that close.
 */
abstract class SeekableFile implements OpenFile {
  static final int SEEK_SET = 0;
  static final int SEEK_CUR = 1;
  static final int SEEK_END = 2;
  private static final int SEEK_DATA = 3;
  private static final int SEEK_HOLE = 4;

  long position;

  private Runnable atClose = () -> {};

  abstract long size();

  abstract String guestPath();

  /** As much of a range as lies within the file. */
  abstract ByteBuffer slice(long offset, int most);

  /** The file as a shared object, if it is one. */
  abstract Optional<ElfImage> image();

  /** Notes that the file's code has been mapped, from an offset on. */
  final void mappedAsCode(LoadedObjects objects, long start, long offset) {
    image()
        .ifPresent(
            image -> {
              for (Segment segment : image.segments()) {
                if (segment.loadable()
                    && segment.executable()
                    && Pages.floor(segment.offset()) == offset) {
                  long bias = start - Pages.floor(segment.vaddr());
                  atClose = () -> objects.add(new MappedElf(image, bias), guestPath());
                }
              }
            });
  }

  @Override
  public final byte[] read(int most) {
    byte[] bytes = bytes(position, most);
    position += bytes.length;
    return bytes;
  }

  final byte[] bytes(long offset, int most) {
    ByteBuffer part = slice(offset, most);
    byte[] bytes = new byte[part.remaining()];
    part.get(bytes);
    return bytes;
  }

  @Override
  public final long seek(long offset, int whence) {
    long target =
        switch (whence) {
          case SEEK_SET -> offset;
          case SEEK_CUR -> position + offset;
          case SEEK_END -> size() + offset;
          // lseek(2) lets a file system report no hole but the one at the end.
          case SEEK_DATA, SEEK_HOLE -> {
            Errno.ENXIO.when(offset < 0 || offset >= size());
            yield whence == SEEK_DATA ? offset : size();
          }
          default -> -1;
        };
    Errno.EINVAL.when(target < 0);
    position = target;
    return position;
  }

  @Override
  public final int available() {
    return (int) (size() - position);
  }

  @Override
  public void close() {
    atClose.run();
  }
}
