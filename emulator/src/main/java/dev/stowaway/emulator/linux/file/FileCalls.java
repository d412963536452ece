package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.host.FileView;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.LinuxAbi;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.exec.Executable;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Mapping;
import dev.stowaway.emulator.memory.Pages;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls on paths and descriptors. Relative paths start at the program's folder. */
public record FileCalls(GuestProcess process, Descriptors descriptors, Executable program)
    implements SystemCall.Group {
  /** The paths of the standard streams, indexed by descriptor. */
  private static final List<String> STREAMS = List.of("/dev/stdin", "/dev/stdout", "/dev/stderr");

  private static final int O_CREAT = 0x40;
  private static final int AT_EMPTY_PATH = 0x1000;
  private static final int W_OK = 2;
  private static final int F_DUPFD = 0;
  private static final int F_GETFD = 1;
  private static final int F_SETFD = 2;
  private static final int F_GETFL = 3;
  private static final int F_SETFL = 4;
  private static final int F_DUPFD_CLOEXEC = 1030;

  // The fields of struct stat that lie at the same offset on every ISA.
  private static final int ST_DEV = 0;
  private static final int ST_SIZE = 48;

  /** r-xr-xr-x. */
  private static final int PERMISSIONS = 0x16d;

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "open" -> a -> open(a.get(0), a.getInt(1));
      case "openat" -> a -> open(a.get(1), a.getInt(2));
      case "close" -> a -> descriptors.close(a.getInt(0));
      case "access" -> a -> access(a.get(0), a.getInt(1));
      case "faccessat", "faccessat2" -> a -> access(a.get(1), a.getInt(2));
      case "stat", "lstat" -> a -> writeStatus(a.get(1), status(process.path(a.get(0))));
      case "fstat" -> a -> writeStatus(a.get(1), file(a).status());
      case "newfstatat" -> this::statusAt;
      case "readlink" -> a -> readLink(a.get(0), a.get(1), a.getInt(2));
      case "readlinkat" -> a -> readLink(a.get(1), a.get(2), a.getInt(3));
      case "mkdir" -> a -> makeFolder(process.path(a.get(0)));
      case "mkdirat" -> a -> makeFolder(process.path(a.get(1)));
      case "unlink", "rmdir", "rename" -> a -> refuseIfPresent(a.get(0), Errno.EROFS);
      case "unlinkat", "renameat" -> a -> refuseIfPresent(a.get(1), Errno.EROFS);
      case "chdir" -> a -> refuseIfPresent(a.get(0), Errno.EACCES);
      case "getcwd" -> this::workingDirectory;
      case "lseek" -> a -> file(a).seek(a.get(1), a.getInt(2));
      case "_llseek" -> this::seekFar;
      case "ioctl" -> a -> (descriptors.isOpen(a.getInt(0)) ? Errno.ENOTTY : Errno.EBADF).result();
      case "fsync", "fdatasync" -> a -> Errno.EINVAL.result();
      case "fcntl" -> this::control;
      case "dup" -> a -> descriptors.duplicate(a.getInt(0), 0);
      case "dup2", "dup3" -> a -> descriptors.duplicateTo(a.getInt(0), a.getInt(1));
      case "pipe" -> a -> pipe(a.get(0), 0);
      case "pipe2" -> a -> pipe(a.get(0), a.getInt(1));
      default -> null;
    };
  }

  private OpenFile file(Arguments a) {
    return descriptors.file(a.getInt(0));
  }

  /** A 32-bit ISA passes the offset in halves, and gets the position back through a pointer. */
  private long seekFar(Arguments a) {
    long offset = a.get(1) << Integer.SIZE | a.get(2);
    process.memory.write(a.get(3), Long.BYTES, file(a).seek(offset, a.getInt(4)));
    return 0;
  }

  private OpenFile lookUp(String path) {
    return switch (path) {
      case "/dev/null" -> new DeviceFile(count -> new byte[0]);
      case "/dev/zero" -> new DeviceFile(byte[]::new);
      case "/dev/random", "/dev/urandom" -> new DeviceFile(process::randomBytes);
      case "/proc/self/maps" -> new ReadOnlyFile(ByteBuffer.wrap(bytes(describeMappings())), 0);
      default ->
          new LibraryFile(
              process,
              program.files().flatMap(view -> view.open(path)).orElseThrow(Errno.ENOENT::failure));
    };
  }

  private long open(long pathAddress, int flags) {
    String path = process.path(pathAddress);
    boolean writes = (flags & (Descriptors.O_ACCMODE | O_CREAT)) != 0;
    if (STREAMS.contains(path)) {
      return descriptors.duplicate(STREAMS.indexOf(path), 0);
    }
    return writes && !path.startsWith("/dev/")
        ? refuseToCreate(path)
        : descriptors.open(lookUp(path), flags);
  }

  private long makeFolder(String path) {
    return isFolder(path) ? Errno.EEXIST.result() : refuseToCreate(path);
  }

  private long refuseToCreate(String path) {
    return (isFolder(path.replaceFirst("[^/]+/?$", ".")) ? Errno.EROFS : Errno.ENOENT).result();
  }

  private long refuseIfPresent(long pathAddress, Errno error) {
    status(process.path(pathAddress));
    return error.result();
  }

  private boolean isFolder(String path) {
    return FileView.isFixedFolder(path)
        || program.files().filter(view -> view.isFolder(path)).isPresent();
  }

  private long access(long pathAddress, int mode) {
    int type = status(process.path(pathAddress)).type();
    Errno.EROFS.when((mode & W_OK) != 0 && type != OpenFile.S_IFCHR);
    return 0;
  }

  private OpenFile.FileStatus status(String path) {
    return isFolder(path) ? new OpenFile.FileStatus(OpenFile.S_IFDIR, 0, 0) : lookUp(path).status();
  }

  private long statusAt(Arguments a) {
    String path = process.path(a.get(1));
    boolean ofDescriptor = path.isEmpty() && (a.getInt(3) & AT_EMPTY_PATH) != 0;
    return writeStatus(a.get(2), ofDescriptor ? file(a).status() : status(path));
  }

  private long writeStatus(long address, OpenFile.FileStatus status) {
    LinuxAbi.StatLayout layout = process.abi.stat();
    ByteBuffer stat =
        GuestMemory.structure(layout.size())
            .putLong(ST_DEV, 1)
            .putLong(layout.inode(), status.inode())
            .putLong(ST_SIZE, status.size())
            .putInt(layout.mode(), status.type() | PERMISSIONS)
            .putInt(layout.links(), 1)
            .putInt(layout.user(), GuestProcess.USER)
            .putInt(layout.user() + Integer.BYTES, GuestProcess.USER)
            .putInt(layout.blockSize(), Pages.SIZE);
    process.memory.writeBytes(address, GuestMemory.bytesOf(stat));
    return 0;
  }

  private long readLink(long pathAddress, long buffer, int size) {
    String path = process.path(pathAddress);
    if (!path.equals("/proc/self/exe")) {
      status(path);
      return Errno.EINVAL.result();
    }
    Errno.EINVAL.when(size <= 0);
    byte[] target = bytes(program.guestPath());
    int count = Math.min(size, target.length);
    process.memory.writeBytes(buffer, Arrays.copyOf(target, count));
    return count;
  }

  private long workingDirectory(Arguments a) {
    byte[] path = bytes(FileView.PROGRAM_FOLDER + '\0');
    Errno.ERANGE.when(a.get(1) < path.length);
    process.memory.writeBytes(a.get(0), path);
    return path.length;
  }

  private long control(Arguments a) {
    Descriptors.Description description = descriptors.get(a.getInt(0));
    return switch (a.getInt(1)) {
      case F_DUPFD, F_DUPFD_CLOEXEC -> descriptors.duplicate(a.getInt(0), a.getInt(2));
      // With no exec, close-on-exec means nothing.
      case F_GETFD, F_SETFD -> 0;
      case F_GETFL -> description.flags;
      case F_SETFL -> {
        description.flags &= ~Descriptors.O_NONBLOCK;
        description.flags |= a.getInt(2) & Descriptors.O_NONBLOCK;
        yield 0;
      }
      default -> Errno.EINVAL.result();
    };
  }

  private long pipe(long address, int flags) {
    process.memory.require(address, 2L * Integer.BYTES, Pages.WRITE);
    Errno.EMFILE.when(!descriptors.hasRoomFor(2));
    Pipe pipe = new Pipe();
    int mode = flags & Descriptors.O_NONBLOCK;
    int readEnd = descriptors.open(pipe.new ReadEnd(), mode | Descriptors.O_RDONLY);
    int writeEnd = descriptors.open(pipe.new WriteEnd(), mode | Descriptors.O_WRONLY);
    process.memory.write(address, Integer.BYTES, readEnd);
    process.memory.write(address + Integer.BYTES, Integer.BYTES, writeEnd);
    return 0;
  }

  /** The text of {@code /proc/self/maps}, where glibc finds the first thread's stack. */
  private String describeMappings() {
    StringBuilder lines = new StringBuilder();
    for (Mapping each : process.space.mappings()) {
      int protection = each.protection();
      lines.append(
          "%08x-%08x %c%c%cp 00000000 00:00 0 %s\n"
              .formatted(
                  each.start(),
                  each.end(),
                  (protection & Pages.READ) != 0 ? 'r' : '-',
                  (protection & Pages.WRITE) != 0 ? 'w' : '-',
                  (protection & Pages.EXECUTE) != 0 ? 'x' : '-',
                  each.origin().name()));
    }
    return lines.toString();
  }

  private static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
