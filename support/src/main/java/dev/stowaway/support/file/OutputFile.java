package dev.stowaway.support.file;

import dev.stowaway.abi.StowawayException;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/**
 * A file that a command writes. It replaces only an empty file or one of its own kind, and keeps
 * that file's permissions. A command that fails leaves the old file as it was.
 */
public record OutputFile(Path path, OutputKind kind) {
  /** Where {@code /dev/stdout} and its relatives lead. Such a name stands for an open file. */
  private static final Pattern DESCRIPTOR =
      Pattern.compile("(/dev|/proc/\\d+(/task/\\d+)?)/fd/\\d+");

  /** As many as Linux follows (path_resolution(7)). */
  private static final int MAX_LINKS = 40;

  /** Produces a file's bytes. */
  @FunctionalInterface
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Refuses a file that cannot or must not be written. Call it before a long job. */
  public void requireReplaceable() {
    try {
      if (Files.isDirectory(path)) {
        throw new FileSystemException(path.toString(), null, "it is a folder");
      }
      Path file = destination();
      if (!Files.isWritable(Files.exists(file) ? file : file.resolveSibling(""))) {
        throw new AccessDeniedException(path.toString());
      }
    } catch (IOException e) {
      throw cannotWrite(e);
    }
    if (Files.exists(path) && !isStream()) {
      kind.requireOf(path);
    }
  }

  /** Refuses to replace one of the command's inputs, under any of its names. */
  public void requireOtherThan(Path input) {
    if (isSameRegularFile(input)) {
      throw new StowawayException(path + " is an input of this command; write to another file");
    }
  }

  /** Refuses to overwrite another output. Several may go to one stream. */
  public void requireApartFrom(OutputFile other) {
    try {
      boolean same = isSameRegularFile(other.path) || destination().equals(other.destination());
      if (same && !(isStream() && other.isStream())) {
        throw new StowawayException(
            path + " is named for two outputs; give each a file of its own");
      }
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }

  /** Whether it is a pipe, a device or an open descriptor, which is added to and not replaced. */
  public boolean isStream() {
    try {
      return (Files.exists(path) && !Files.isRegularFile(path))
          || DESCRIPTOR.matcher(destination().toString()).matches();
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }

  /** Whether it is a regular file with nothing in it, such as {@code mktemp} makes. */
  public boolean isEmpty() {
    return Files.isRegularFile(path) && path.toFile().length() == 0;
  }

  /** Writes the whole file, or nothing. */
  public void write(Content content) {
    requireReplaceable();
    try {
      if (isStream()) {
        write(openStream(), content);
        return;
      }
      Path file = destination();
      Path draft = createDraft(file);
      try {
        write(Files.newOutputStream(draft), content);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }

  /** Makes a folder and its parents, unless they exist. */
  public static void makeFolder(Path folder) {
    try {
      Files.createDirectories(folder);
    } catch (IOException e) {
      throw new StowawayException(
          "cannot make the folder %s; choose a place that you can write to and that is no file"
              .formatted(folder),
          e);
    }
  }

  StowawayException cannotWrite(IOException cause) {
    return FileErrors.cannotWrite(path.toString(), cause);
  }

  /** The path with its links followed, even to a file that does not exist yet. */
  Path destination() throws IOException {
    Path file = path.toAbsolutePath();
    for (int links = 0; links < MAX_LINKS; links++) {
      file = file.resolveSibling("").toRealPath().resolve(file.getFileName());
      if (!Files.isSymbolicLink(file) || DESCRIPTOR.matcher(file.toString()).matches()) {
        return file;
      }
      file = file.resolveSibling(Files.readSymbolicLink(file));
    }
    throw new FileSystemException(path.toString(), null, "its symbolic links form a loop");
  }

  /** Opened again by name, a redirected standard stream would be written at a second offset. */
  OutputStream openStream() throws IOException {
    String name =
        destination().toString().replace("/proc/" + ProcessHandle.current().pid(), "/dev");
    return switch (name) {
      case "/dev/fd/1" -> neverClosing(new FileOutputStream(FileDescriptor.out));
      case "/dev/fd/2" -> neverClosing(new FileOutputStream(FileDescriptor.err));
      default -> Files.newOutputStream(path, StandardOpenOption.APPEND);
    };
  }

  static OutputStream neverClosing(OutputStream stream) {
    return new FilterOutputStream(stream) {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        out.write(bytes, offset, length);
      }

      @Override
      public void close() throws IOException {
        flush();
      }
    };
  }

  /**
   * Creates an empty file that will be renamed to {@code file}. At no time can more people open it
   * than can open the file that it replaces. It does not outlive Ctrl-C.
   */
  static Path createDraft(Path file) throws IOException {
    String random = Long.toHexString(ThreadLocalRandom.current().nextLong());
    Path draft = file.resolveSibling(".stowaway-" + random);
    draft.toFile().deleteOnExit();
    if (!Files.exists(file)) {
      return Files.createFile(draft);
    }
    PosixFileAttributes old = Files.readAttributes(file, PosixFileAttributes.class);
    Files.createFile(
        draft, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    PosixFileAttributeView view = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
    Set<PosixFilePermission> permissions = new HashSet<>(old.permissions());
    try {
      view.setGroup(old.group());
      view.setOwner(old.owner());
    } catch (FileSystemException notPermitted) {
      // Only root can give a file away. The old group's rights must not pass to another group.
      if (!view.readAttributes().group().equals(old.group())) {
        permissions.removeAll(PosixFilePermissions.fromString("---rwx---"));
      }
    }
    if (!view.readAttributes().permissions().equals(permissions)) {
      view.setPermissions(permissions);
    }
    return draft;
  }

  private boolean isSameRegularFile(Path other) {
    try {
      return Files.isRegularFile(path) && Files.exists(other) && Files.isSameFile(path, other);
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }

  private static void write(OutputStream file, Content content) throws IOException {
    try (OutputStream out = new BufferedOutputStream(file)) {
      content.writeTo(out);
    }
  }
}
