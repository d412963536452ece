package dev.stowaway.simulator.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** A temporary file, for a reader that takes a path. */
record ScratchFile(Path path) implements AutoCloseable {
  /** Only a name. Replacing a file that exists makes Linux write it to the disk, which is slow. */
  static ScratchFile unwritten(String suffix) {
    return new ScratchFile(
        Path.of(System.getProperty("java.io.tmpdir"), "stowaway-" + UUID.randomUUID() + suffix));
  }

  static ScratchFile of(String suffix, byte[] content) throws IOException {
    return new ScratchFile(Files.write(unwritten(suffix).path, content));
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(path);
  }
}
