package dev.stowaway.emulator.linux.file;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.emulator.linux.vfs.Node;
import dev.stowaway.emulator.linux.vfs.RegularFile;
import java.nio.ByteBuffer;
import java.util.Optional;

/** An open regular file of a granted folder. */
final class GrantedFile extends SeekableFile {
  final RegularFile file;

  private final FileMappings mappings;
  private final Limits limits;

  GrantedFile(
      RegularFile file, boolean writes, boolean truncates, FileMappings mappings, Limits limits) {
    this.file = file;
    this.mappings = mappings;
    this.limits = limits;
    file.acquire(writes, truncates);
    if (truncates) {
      mappings.load(file, 0, Long.MAX_VALUE);
    }
  }

  @Override
  public Optional<Node> node() {
    return Optional.of(file);
  }

  @Override
  public FileStatus status() {
    return FileStatus.of(file);
  }

  @Override
  long size() {
    return file.size();
  }

  @Override
  String guestPath() {
    return file.path();
  }

  @Override
  ByteBuffer slice(long offset, int most) {
    mappings.store(file, offset, offset + most);
    return file.read(offset, most);
  }

  @Override
  public int write(byte[] bytes, int offset) {
    int count = bytes.length - offset;
    long from = Math.min(position, size());
    file.write(position, ByteBuffer.wrap(bytes, offset, count));
    position += count;
    mappings.load(file, from, position);
    return count;
  }

  void resize(long size) {
    long from = Math.min(size, size());
    file.resize(size);
    mappings.load(file, from, Long.MAX_VALUE);
  }

  @Override
  public void sync() {
    mappings.store(file, 0, Long.MAX_VALUE);
    file.sync();
  }

  @Override
  Optional<ElfImage> image() {
    String name = guestPath().substring(guestPath().lastIndexOf('/') + 1);
    ElfImage.requireWithin(limits, name, size());
    try {
      return Optional.of(ElfImage.parse(name, slice(0, (int) size()).array()));
    } catch (StowawayException notALibrary) {
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    super.close();
    file.release();
  }
}
