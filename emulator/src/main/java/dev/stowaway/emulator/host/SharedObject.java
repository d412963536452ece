package dev.stowaway.emulator.host;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.elf.ElfImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.LinkedHashMap;
import java.util.Map;

/** A library that the guest may read. Its inode number is made up, to hide the host's. */
public record SharedObject(String guestPath, long inode, ElfImage image) {
  private static final long CACHE_BYTES = 64 << 20;

  private record Version(Path file, String name, FileTime modified, long size) {}

  /** Caches the few libraries that every dynamic run maps, least recently used first. */
  private static final Map<Version, ElfImage> CACHE = new LinkedHashMap<>(16, 0.75f, true);

  /** Reads a file, under the name by which the guest knows it. */
  static synchronized ElfImage read(Path file, String name, Limits limits) throws IOException {
    var attributes = Files.readAttributes(file, BasicFileAttributes.class);

    if (!ElfImage.isElf(file)) {
      throw new IOException(file + " cannot be a library");
    }
    ElfImage.requireWithin(limits, name, attributes.size());
    Version version = new Version(file, name, attributes.lastModifiedTime(), attributes.size());
    ElfImage image = CACHE.get(version);
    if (image == null) {
      image = ElfImage.parse(name, Files.readAllBytes(file));
      CACHE.put(version, image);
      while (CACHE.keySet().stream().mapToLong(Version::size).sum() > CACHE_BYTES) {
        CACHE.remove(CACHE.keySet().iterator().next());
      }
    }
    return image;
  }
}
