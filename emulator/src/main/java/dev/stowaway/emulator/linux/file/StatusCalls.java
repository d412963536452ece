package dev.stowaway.emulator.linux.file;

import static dev.stowaway.emulator.linux.file.PathName.AT_EMPTY_PATH;
import static dev.stowaway.emulator.linux.file.PathName.AT_SYMLINK_NOFOLLOW;

import dev.stowaway.abi.Limit;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.LinuxAbi;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.vfs.Link;
import dev.stowaway.emulator.linux.vfs.Node;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Pages;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls that ask about files and folders. */
record StatusCalls(FileSystem files) implements SystemCall.Group {
  private static final int AT_EACCESS = 0x200;
  private static final int AT_NO_AUTOMOUNT = 0x800;
  private static final int AT_STATX_SYNC_TYPE = 0x6000;
  private static final int LOOK_UP_FLAGS = AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH;
  private static final int ANY_ACCESS = Node.R_OK | Node.W_OK | Node.X_OK;
  private static final int SECTOR = 512;

  // The fields of struct stat that lie at the same offset on every ISA.
  private static final int ST_DEV = 0;
  private static final int ST_SIZE = 48;
  private static final int ST_BLOCKS = 64;
  private static final int ST_TIMES = 72;

  // Of struct statx. Its times are those of access, birth, status change and modification.
  private static final int STATX_SIZE = 256;
  private static final int STATX_BASIC_STATS = 0x7ff;
  private static final int STX_INO = 32;
  private static final List<Integer> STX_TIMES = List.of(64, 112, 96);
  private static final int STX_DEV_MINOR = 140;

  // Of struct statfs, or on 32-bit ARM statfs64.
  private static final int STATFS_WORDS = 8;
  private static final int TMPFS_MAGIC = 0x0102_1994;
  private static final int NAME_MAX = 255;

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "stat" -> a -> stat(files.status(files.name(a, 0), 0), a.get(1));
      case "lstat" -> a -> stat(files.status(files.name(a, 0), AT_SYMLINK_NOFOLLOW), a.get(1));
      case "fstat" -> a -> stat(files.descriptors.get(a.getInt(0)).file.status(), a.get(1));
      case "newfstatat" -> a -> stat(statusAt(a, a.getInt(3)), a.get(2));
      case "statx" -> this::statx;
      case "statfs" -> a -> space(() -> files.status(files.name(a, 0), 0), a);
      case "fstatfs" -> a -> space(() -> files.descriptors.get(a.getInt(0)), a);
      case "access" -> a -> access(files.name(a, 0), a.getInt(1), 0);
      case "faccessat" -> a -> access(files.nameAt(a, 0), a.getInt(2), 0);
      case "faccessat2" -> a -> access(files.nameAt(a, 0), a.getInt(2), a.getInt(3));
      case "readlink" -> a -> readLink(files.name(a, 0), a.get(1), a.getInt(2));
      case "readlinkat" -> a -> readLink(files.nameAt(a, 0), a.get(2), a.getInt(3));
      case "getdents64" -> this::entries;
      case "getcwd" -> this::workingFolder;
      default -> null;
    };
  }

  private FileStatus statusAt(Arguments a, int flags) {
    // Nothing is mounted on demand or cached, so those flags ask for what is done anyway.
    Errno.EINVAL.when((flags & ~(LOOK_UP_FLAGS | AT_NO_AUTOMOUNT | AT_STATX_SYNC_TYPE)) != 0);
    return files.status(files.nameAt(a, 0), flags);
  }

  private long stat(FileStatus status, long address) {
    GuestProcess process = files.process;
    LinuxAbi.StatLayout layout = process.abi.stat();
    ByteBuffer stat =
        GuestMemory.structure(layout.size())
            .putLong(ST_DEV, status.device())
            .putLong(layout.inode(), status.inode())
            .putLong(ST_SIZE, status.size())
            .putLong(ST_BLOCKS, sectors(status))
            .putInt(layout.mode(), status.mode())
            .putInt(layout.links(), status.links())
            .putInt(layout.user(), GuestProcess.USER)
            .putInt(layout.user() + Integer.BYTES, GuestProcess.USER)
            .putInt(layout.blockSize(), Pages.SIZE)
            .position(ST_TIMES);
    for (Instant time : status.times()) {
      putWord(putWord(stat, time.getEpochSecond()), time.getNano());
    }
    return write(address, stat);
  }

  private long statx(Arguments a) {
    Errno.EINVAL.when(a.getInt(3) < 0 || (a.getInt(2) & AT_STATX_SYNC_TYPE) == AT_STATX_SYNC_TYPE);
    FileStatus status = statusAt(a, a.getInt(2));
    ByteBuffer statx = GuestMemory.structure(STATX_SIZE);
    statx.putInt(STATX_BASIC_STATS).putInt(Pages.SIZE).putLong(0).putInt(status.links());
    statx.putInt(GuestProcess.USER).putInt(GuestProcess.USER).putShort((short) status.mode());
    statx.position(STX_INO).putLong(status.inode()).putLong(status.size()).putLong(sectors(status));
    for (int i = 0; i < STX_TIMES.size(); i++) {
      Instant time = status.times().get(i);
      statx.position(STX_TIMES.get(i)).putLong(time.getEpochSecond()).putInt(time.getNano());
    }
    return write(a.get(4), statx.putInt(STX_DEV_MINOR, status.device()));
  }

  private static long sectors(FileStatus status) {
    return Pages.ceil(status.size()) / SECTOR;
  }

  /** The file system is as large as the limit on what the guest may write. */
  private long space(Runnable findFile, Arguments a) {
    findFile.run();
    int word = files.process.wordSize;
    long total = files.process.config.limits().get(Limit.OUTPUT) / Pages.SIZE;
    long free = files.tree.room() / Pages.SIZE;
    // Five counts and the id take 64 bits on every ISA.
    ByteBuffer statfs = GuestMemory.structure((STATFS_WORDS + 1) * word + 6 * Long.BYTES);
    putWord(putWord(statfs, TMPFS_MAGIC), Pages.SIZE);
    statfs.putLong(total).putLong(free).putLong(free).putLong(total).putLong(free).putLong(0);
    putWord(putWord(statfs, NAME_MAX), Pages.SIZE);
    // statfs64 takes the structure's size before its address.
    return write(a.get(word == Long.BYTES ? 1 : 2), statfs);
  }

  private long access(PathName name, int mode, int flags) {
    Errno.EINVAL.when((mode & ~ANY_ACCESS) != 0 || (flags & ~(LOOK_UP_FLAGS | AT_EACCESS)) != 0);
    FileStatus status = files.status(name, flags);
    if ((mode & Node.W_OK) != 0 && (status.mode() & Node.S_IFMT) != Node.S_IFCHR) {
      Errno.EROFS.when(!status.isInTree());
      files.changes.requireWritable(files.node(name, flags));
    }
    Errno.EACCES.when(!Node.permits(status.mode(), mode));
    return 0;
  }

  private long readLink(PathName name, long buffer, int size) {
    Errno.EINVAL.when(size <= 0);
    int flags = name.start() == PathName.AT_FDCWD ? AT_SYMLINK_NOFOLLOW : LOOK_UP_FLAGS;
    if ((files.status(name, flags).mode() & Node.S_IFMT) != Node.S_IFLNK) {
      return (name.text().isEmpty() ? Errno.ENOENT : Errno.EINVAL).result();
    }
    byte[] target = ((Link) files.node(name, flags)).target().getBytes(StandardCharsets.UTF_8);
    int count = Math.min(size, target.length);
    files.process.memory.writeBytes(buffer, Arrays.copyOf(target, count));
    return count;
  }

  private long entries(Arguments a) {
    if (!(files.descriptors.file(a.getInt(0)) instanceof OpenFolder open)) {
      return Errno.ENOTDIR.result();
    }
    if (open.node().orElseThrow().access() == Node.Access.CLOSED) {
      // To list only the way to the grants would pass for the folder's true contents.
      files.refuse(open.node().orElseThrow().path(), false);
      return Errno.EACCES.result();
    }
    byte[] entries = open.entries(a.getInt(2));
    files.process.memory.writeBytes(a.get(1), entries);
    return entries.length;
  }

  private long workingFolder(Arguments a) {
    Errno.ENOENT.when(files.workingFolder.links() == 0);
    byte[] path = (files.workingFolder.path() + '\0').getBytes(StandardCharsets.UTF_8);
    Errno.ERANGE.when(Long.compareUnsigned(a.get(1), path.length) < 0);
    files.process.memory.writeBytes(a.get(0), path);
    return path.length;
  }

  private ByteBuffer putWord(ByteBuffer structure, long value) {
    return files.process.wordSize == Long.BYTES
        ? structure.putLong(value)
        : structure.putInt((int) value);
  }

  private long write(long address, ByteBuffer structure) {
    files.process.memory.writeBytes(address, GuestMemory.bytesOf(structure));
    return 0;
  }
}
