package dev.stowaway.support.file;

import dev.stowaway.abi.StowawayException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;

/**
 * An output that grows under its own name, so that it can be read even if the JVM is killed. It is
 * locked against a second writer. The file that it replaces is set aside, and comes back on {@link
 * #close} unless {@link #keep} was called. Ctrl-C keeps the new file.
 */
public final class StreamedFile implements AutoCloseable {
  private final OutputFile output;
  private final OutputStream stream;
  private final Optional<Path> backup;
  private boolean kept;

  private StreamedFile(OutputFile output, OutputStream stream, Optional<Path> backup) {
    this.output = output;
    this.stream = stream;
    this.backup = backup;
  }

  public static StreamedFile open(OutputFile output) {
    output.requireReplaceable();
    try {
      if (output.isStream()) {
        return new StreamedFile(output, output.openStream(), Optional.empty());
      }
      Path file = output.destination();
      OutputStream existing = openLocked(file, output);
      if (output.isEmpty()) {
        return new StreamedFile(output, existing, Optional.empty());
      }
      try (existing) {
        return replacing(file, output);
      }
    } catch (IOException e) {
      throw output.cannotWrite(e);
    }
  }

  /** Closing this stream leaves the file open and locked. */
  public OutputStream stream() {
    return OutputFile.neverClosing(stream);
  }

  public void keep() {
    kept = true;
  }

  /** Whether closing it now would bring an old file back. */
  public boolean restoresOldFile() {
    return backup.isPresent() && !kept;
  }

  @Override
  public void close() {
    try (stream) {
      if (restoresOldFile()) {
        Files.move(backup.orElseThrow(), output.destination(), StandardCopyOption.ATOMIC_MOVE);
      } else if (backup.isPresent()) {
        Files.deleteIfExists(backup.get());
      }
    } catch (IOException e) {
      throw output.cannotWrite(e);
    }
  }

  /** The new file is locked before it gets the name, and the caller has locked the old one. */
  private static StreamedFile replacing(Path file, OutputFile output) throws IOException {
    Path backup =
        file.resolveSibling(
            ".stowaway-" + ProcessHandle.current().pid() + "-" + file.getFileName());
    Path draft = OutputFile.createDraft(file);
    OutputStream stream = openLocked(draft, output);
    try {
      Files.move(file, backup, StandardCopyOption.ATOMIC_MOVE);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      stream.close();
      Files.deleteIfExists(draft);
      throw e;
    }
    backup.toFile().deleteOnExit();
    return new StreamedFile(output, stream, Optional.of(backup));
  }

  private static OutputStream openLocked(Path file, OutputFile output) throws IOException {
    // Between the opening and the locking, another writer may give the name to a new file.
    Optional<Object> before = identity(file);
    FileOutputStream stream = new FileOutputStream(file.toFile(), /* append= */ true);
    if (!tryLock(stream) || (before.isPresent() && !before.equals(identity(file)))) {
      stream.close();
      throw new StowawayException(
          "another run is recording to %s; wait for it, or write to another file"
              .formatted(output.path()));
    }
    return stream;
  }

  private static boolean tryLock(FileOutputStream stream) {
    try {
      return stream.getChannel().tryLock() != null;
    } catch (OverlappingFileLockException heldByThisJvm) {
      return false;
    } catch (IOException noLocksOnThisFileSystem) {
      return true;
    }
  }

  private static Optional<Object> identity(Path file) throws IOException {
    return Files.exists(file)
        ? Optional.ofNullable(Files.readAttributes(file, BasicFileAttributes.class).fileKey())
        : Optional.empty();
  }
}
