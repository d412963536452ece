package dev.stowaway.emulator.linux.file;

import static dev.stowaway.emulator.linux.file.PathName.AT_EMPTY_PATH;
import static dev.stowaway.emulator.linux.file.PathName.AT_SYMLINK_NOFOLLOW;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.linux.vfs.Folder;
import dev.stowaway.emulator.linux.vfs.Location;
import dev.stowaway.emulator.linux.vfs.Node;
import dev.stowaway.emulator.linux.vfs.RegularFile;
import dev.stowaway.emulator.linux.vfs.TreeChanges;
import dev.stowaway.emulator.memory.GuestMemory;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The calls that change names, attributes and sizes, or the process's place in the tree. */
record TreeCalls(FileSystem files) implements SystemCall.Group {
  private static final int AT_REMOVEDIR = 0x200;
  private static final int AT_SYMLINK_FOLLOW = 0x400;
  private static final int RENAME_NOREPLACE = 1;
  private static final long UTIME_NOW = (1 << 30) - 1;
  private static final long UTIME_OMIT = (1 << 30) - 2;

  /** rwxrwxrwx. */
  private static final int ACCESS_BITS = 0x1ff;

  /** About the year 2242. Like a real file system, this one clamps a time that it cannot hold. */
  private static final long LAST_SECOND = 1L << 33;

  @Override
  public @Nullable SystemCall find(String name) {
    if (name.equals("umask")) {
      return this::setMask;
    }
    Consumer<Arguments> call = change(name);
    return call == null
        ? null
        : a -> {
          call.accept(a);
          return 0;
        };
  }

  private @Nullable Consumer<Arguments> change(String name) {
    return switch (name) {
      case "mkdir" -> a -> createFolder(files.name(a, 0), a.getInt(1));
      case "mkdirat" -> a -> createFolder(files.nameAt(a, 0), a.getInt(2));
      case "unlink" -> a -> remove(files.name(a, 0), 0);
      case "rmdir" -> a -> remove(files.name(a, 0), AT_REMOVEDIR);
      case "unlinkat" -> a -> remove(files.nameAt(a, 0), a.getInt(2));
      case "rename" -> a -> rename(files.name(a, 0), files.name(a, 1), 0);
      case "renameat" -> a -> rename(files.nameAt(a, 0), files.nameAt(a, 2), 0);
      case "renameat2" -> a -> rename(files.nameAt(a, 0), files.nameAt(a, 2), a.getInt(4));
      case "link" -> a -> link(files.name(a, 0), files.name(a, 1), 0);
      case "linkat" -> a -> link(files.nameAt(a, 0), files.nameAt(a, 2), a.getInt(4));
      case "symlink" -> a -> symbolicLink(a, files.name(a, 1));
      case "symlinkat" -> a -> symbolicLink(a, files.nameAt(a, 1));
      case "chmod" -> a -> files.changes.setMode(files.node(files.name(a, 0), 0), a.getInt(1));
      case "fchmod" -> a -> files.changes.setMode(opened(a), a.getInt(1));
      case "fchmodat" -> a -> files.changes.setMode(nodeAt(a, 0), a.getInt(2));
      case "chown" -> a -> setOwner(files.node(files.name(a, 0), 0), a, 1);
      case "lchown" -> a -> setOwner(files.node(files.name(a, 0), AT_SYMLINK_NOFOLLOW), a, 1);
      case "fchown" -> a -> setOwner(opened(a), a, 1);
      case "fchownat" -> a -> setOwner(nodeAt(a, a.getInt(4)), a, 2);
      case "utimensat" -> a -> setTimes(a, files.process.wordSize);
      case "utimensat_time64" -> a -> setTimes(a, Long.BYTES);
      case "truncate" -> a -> truncate(files.name(a, 0), a.get(1));
      // On 32-bit ARM a 64-bit argument takes an even pair of registers.
      case "truncate_pair" -> a -> truncate(files.name(a, 0), a.getPair(2));
      case "chdir" -> a -> enter(files.node(files.name(a, 0), 0));
      case "fchdir" ->
          a ->
              enter(
                  files
                      .descriptors
                      .get(a.getInt(0))
                      .file
                      .node()
                      .orElseThrow(Errno.ENOTDIR::failure));
      default -> null;
    };
  }

  private long setMask(Arguments a) {
    int old = files.umask;
    files.umask = a.getInt(0) & ACCESS_BITS;
    return old;
  }

  private Node opened(Arguments a) {
    return files
        .descriptors
        .file(a.getInt(0))
        .node()
        .orElseThrow(() -> files.process.lacking(Errno.EPERM));
  }

  private Node nodeAt(Arguments a, int flags) {
    Errno.EINVAL.when((flags & ~(AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH)) != 0);
    return files.node(files.nameAt(a, 0), flags);
  }

  /** The entry itself, whatever it links to. */
  private Location entry(PathName name) {
    return files.tree.locateEntry(files.start(name), name.text());
  }

  private Location existingEntry(PathName name) {
    Location at = entry(name);
    if (at.isHidden()) {
      files.refuse(at.path(), true);
      Errno.EROFS.when(files.library(name, at).isPresent());
    }
    Errno.ENOENT.when(at.node().isEmpty());
    Errno.ENOTDIR.when(at.wantsFolder() && !(at.node().get() instanceof Folder));
    return at;
  }

  private void createFolder(PathName name, int mode) {
    files.changes.createFolder(entry(name), mode & ACCESS_BITS & ~files.umask);
  }

  private void remove(PathName name, int flags) {
    Errno.EINVAL.when((flags & ~AT_REMOVEDIR) != 0);
    files.changes.remove(existingEntry(name), flags != 0);
  }

  private void rename(PathName from, PathName to, int flags) {
    files.process.lacks((flags & ~RENAME_NOREPLACE) != 0, Errno.EINVAL);
    files.changes.rename(existingEntry(from), entry(to), flags == 0);
  }

  private void link(PathName from, PathName to, int flags) {
    Errno.EINVAL.when((flags & ~AT_SYMLINK_FOLLOW) != 0);
    files.changes.addName(entry(to), files.node(from, flags == 0 ? AT_SYMLINK_NOFOLLOW : 0));
  }

  private void symbolicLink(Arguments a, PathName name) {
    files.changes.createLink(entry(name), files.process.path(a.get(0)));
  }

  /** The guest owns every file, and may not give one away. */
  private void setOwner(Node node, Arguments a, int index) {
    files.changes.requireWritable(node);
    for (int id : List.of(a.getInt(index), a.getInt(index + 1))) {
      Errno.EPERM.when(id != -1 && id != GuestProcess.USER);
    }
  }

  private void setTimes(Arguments a, int fieldSize) {
    Errno.EINVAL.when(a.get(1) == 0 && a.getInt(3) != 0);
    Optional<TreeChanges.Time> accessed = time(a.get(2), 0, fieldSize);
    Optional<TreeChanges.Time> modified = time(a.get(2), 1, fieldSize);
    if (accessed.isPresent() || modified.isPresent()) {
      files.changes.setTimes(
          a.get(1) == 0 ? opened(a) : nodeAt(a, a.getInt(3)), accessed, modified);
    }
  }

  private Optional<TreeChanges.Time> time(long array, int index, int fieldSize) {
    GuestMemory memory = files.process.memory;
    long at = array + 2L * index * fieldSize;
    long nanos = array == 0 ? UTIME_NOW : memory.read(at + fieldSize, files.process.wordSize);
    if (nanos == UTIME_NOW || nanos == UTIME_OMIT) {
      return Optional.of(files.changes.now()).filter(unused -> nanos == UTIME_NOW);
    }
    Errno.EINVAL.when(nanos < 0 || nanos >= ProcessClock.SECOND);
    long seconds = Cursor.signExtend(memory.read(at, fieldSize), fieldSize * Byte.SIZE);
    Instant time =
        Instant.ofEpochSecond(Math.max(-LAST_SECOND, Math.min(seconds, LAST_SECOND)), nanos);
    return Optional.of(new TreeChanges.Time(time, time));
  }

  private void truncate(PathName name, long size) {
    Errno.EINVAL.when(size < 0);
    Node node = files.node(name, 0);
    if (!(node instanceof RegularFile file)) {
      throw (node instanceof Folder ? Errno.EISDIR : Errno.EINVAL).failure();
    }
    files.changes.requireWritable(file);
    file.require(Node.W_OK);
    GrantedFile open = files.open(file, true, size == 0);
    open.resize(size);
    open.close();
  }

  private void enter(Node node) {
    if (!(node instanceof Folder folder)) {
      throw Errno.ENOTDIR.failure();
    }
    folder.require(Node.X_OK);
    files.workingFolder = folder;
  }
}
