package dev.stowaway.emulator.host;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.stowaway.support.access.FileSource;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The host's file system. The guest's kernel resolves every path and decides what is allowed, so
 * nothing here follows a link.
 */
public final class HostFiles implements FileSource {
  @Override
  public Optional<Info> find(String path) throws IOException {
    try {
      Path file = direct(path);
      var attributes =
          Files.readAttributes(file, "unix:mode,size,isRegularFile,isSymbolicLink", NOFOLLOW_LINKS);
      return Optional.of(
          new Info(
              (int) Objects.requireNonNull(attributes.get("mode")),
              Boolean.TRUE.equals(attributes.get("isRegularFile"))
                  ? (long) Objects.requireNonNull(attributes.get("size"))
                  : 0,
              Boolean.TRUE.equals(attributes.get("isSymbolicLink"))
                  ? Files.readSymbolicLink(file).toString()
                  : ""));
    } catch (NoSuchFileException missing) {
      return Optional.empty();
    }
  }

  @Override
  public List<String> list(String folder) throws IOException {
    try (Stream<Path> entries = Files.list(real(Path.of(folder)))) {
      return entries.map(entry -> String.valueOf(entry.getFileName())).toList();
    }
  }

  @Override
  public FileChannel open(String path) throws IOException {
    return FileChannel.open(direct(path), READ, NOFOLLOW_LINKS);
  }

  public FileChannel openToWrite(String path) throws IOException {
    return FileChannel.open(direct(path), READ, WRITE, NOFOLLOW_LINKS);
  }

  public FileChannel createFile(String path, int mode) throws IOException {
    return FileChannel.open(
        direct(path),
        Set.of(CREATE_NEW, READ, WRITE),
        PosixFilePermissions.asFileAttribute(permissions(mode)));
  }

  public void createFolder(String path, int mode) throws IOException {
    Files.createDirectory(direct(path), PosixFilePermissions.asFileAttribute(permissions(mode)));
  }

  public void createLink(String path, String target) throws IOException {
    Files.createSymbolicLink(direct(path), Path.of(target));
  }

  public void addName(String path, String existing) throws IOException {
    Files.createLink(direct(path), direct(existing));
  }

  public void remove(String path) throws IOException {
    Files.delete(direct(path));
  }

  public void rename(String from, String to) throws IOException {
    Files.move(direct(from), direct(to), StandardCopyOption.ATOMIC_MOVE);
  }

  /** The set-user-ID, set-group-ID and sticky bits never reach the host. */
  public void setMode(String path, int mode) throws IOException {
    Files.setPosixFilePermissions(real(Path.of(path)), permissions(mode));
  }

  /** Sets the times that are not null. */
  public void setTimes(String path, @Nullable FileTime modified, @Nullable FileTime accessed)
      throws IOException {
    Files.getFileAttributeView(direct(path), BasicFileAttributeView.class, NOFOLLOW_LINKS)
        .setTimes(modified, accessed, null);
  }

  private static Set<PosixFilePermission> permissions(int mode) {
    // The constants run from the highest bit to the lowest.
    PosixFilePermission[] all = PosixFilePermission.values();
    return Stream.of(all)
        .filter(each -> (mode >> (all.length - 1 - List.of(all).indexOf(each)) & 1) != 0)
        .collect(Collectors.toSet());
  }

  private static Path direct(String path) throws IOException {
    Path file = Path.of(path);
    real(Objects.requireNonNullElse(file.getParent(), file));
    return file;
  }

  /** Another process may have put a link in the place of a folder that the guest has passed. */
  private static Path real(Path path) throws IOException {
    if (!path.toRealPath().equals(path)) {
      throw new FileSystemException(path.toString(), null, "it was replaced by a link");
    }
    return path;
  }
}
