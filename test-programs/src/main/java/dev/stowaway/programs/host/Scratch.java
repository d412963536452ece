package dev.stowaway.programs.host;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary folder. Closing it or Ctrl-C deletes it, unless it has been moved away. */
public record Scratch(Path folder) implements Closeable {
  static final String PREFIX = "stowaway-";

  /** In the system's temporary folder. */
  public static Scratch create() throws IOException {
    return in(Path.of(System.getProperty("java.io.tmpdir")));
  }

  /** The message for a failure to make or write to a temporary folder. */
  public static String problem(IOException cause) {
    return "cannot use the temporary folder (%s); check its free space"
        .formatted(cause.getMessage());
  }

  static Scratch in(Path parent) throws IOException {
    return ShutdownCleanup.track(
        () -> new Scratch(Files.createTempDirectory(Files.createDirectories(parent), PREFIX)));
  }

  @Override
  public void close() throws IOException {
    ShutdownCleanup.close(this, () -> delete(folder));
  }

  /** Renames the folder first, so that nobody finds it half deleted or adds to it meanwhile. */
  static void delete(Path folder) throws IOException {
    Path doomed = folder.resolveSibling(PREFIX + "deleted-" + folder.getFileName());
    try {
      Files.move(folder, doomed, StandardCopyOption.ATOMIC_MOVE);
    } catch (NoSuchFileException gone) {
      return;
    }
    try (Stream<Path> files = Files.walk(doomed)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(file);
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }
}
