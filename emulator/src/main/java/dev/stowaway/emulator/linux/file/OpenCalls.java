package dev.stowaway.emulator.linux.file;

import static dev.stowaway.emulator.linux.file.Descriptors.O_ACCMODE;
import static dev.stowaway.emulator.linux.file.Descriptors.O_CLOEXEC;
import static dev.stowaway.emulator.linux.file.Descriptors.O_PATH;
import static dev.stowaway.emulator.linux.file.Descriptors.O_RDONLY;
import static dev.stowaway.emulator.linux.file.Descriptors.O_WRONLY;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.host.SharedObject;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.vfs.Folder;
import dev.stowaway.emulator.linux.vfs.Link;
import dev.stowaway.emulator.linux.vfs.Location;
import dev.stowaway.emulator.linux.vfs.Node;
import dev.stowaway.emulator.linux.vfs.RegularFile;
import dev.stowaway.emulator.memory.Mapping;
import dev.stowaway.emulator.memory.Pages;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** The calls that open a file by its path (open(2)). */
record OpenCalls(FileSystem files) implements SystemCall.Group {
  /** The paths of the standard streams, indexed by descriptor. */
  private static final List<String> STREAMS = List.of("/dev/stdin", "/dev/stdout", "/dev/stderr");

  private static final int O_CREAT = 0x40;
  private static final int O_EXCL = 0x80;
  private static final int O_TRUNC = 0x200;
  private static final int O_TMPFILE = 0x40_0000;

  /** The flags that ARM numbers in its own way. */
  private record IsaFlags(int directory, int noFollow, int direct) {
    static final IsaFlags GENERIC = new IsaFlags(0x1_0000, 0x2_0000, 0x4000);
    static final IsaFlags ARM = new IsaFlags(0x4000, 0x8000, 0x1_0000);

    static IsaFlags of(Isa isa) {
      return isa == Isa.X86_64 ? GENERIC : ARM;
    }
  }

  /** A descriptor that only marks a place in the tree. */
  private record PathOnly(Node place) implements OpenFile {
    @Override
    public Optional<Node> node() {
      return Optional.of(place);
    }

    @Override
    public FileStatus status() {
      return FileStatus.of(place);
    }
  }

  static int directFlag(Isa isa) {
    return IsaFlags.of(isa).direct;
  }

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "open" -> a -> open(files.name(a, 0), a.getInt(1), a.getInt(2));
      case "openat" -> a -> open(files.nameAt(a, 0), a.getInt(2), a.getInt(3));
      case "creat" -> a -> open(files.name(a, 0), O_CREAT | O_WRONLY | O_TRUNC, a.getInt(1));
      default -> null;
    };
  }

  private long open(PathName name, int given, int mode) {
    IsaFlags isa = IsaFlags.of(files.process.cpu.isa());
    int flags =
        (given & O_PATH) == 0 ? given : given & (O_PATH | O_CLOEXEC | isa.directory | isa.noFollow);
    boolean creates = (flags & O_CREAT) != 0;
    boolean exclusive = creates && (flags & O_EXCL) != 0;
    boolean wantsFolder = (flags & isa.directory) != 0;
    files.process.lacks((flags & O_TMPFILE) != 0, Errno.EOPNOTSUPP);
    files.process.lacks(
        (flags & (isa.direct | Descriptors.O_ASYNC)) != 0 || (flags & O_ACCMODE) == O_ACCMODE,
        Errno.EINVAL);
    Errno.EINVAL.when(creates && wantsFolder);
    Errno.EMFILE.when(!files.descriptors.hasRoomFor(1));
    Matcher comm = ThreadName.PATH.matcher(name.text());
    if (comm.matches()) {
      var thread = files.process.scheduler.withTid(Integer.parseInt(comm.group(1)));
      return files.descriptors.open(
          new ThreadName(thread.orElseThrow(Errno.ENOENT::failure)), flags);
    }
    Location at = files.locate(name, !exclusive && (flags & isa.noFollow) == 0);
    if (creates && at.node().isEmpty()) {
      RegularFile file = files.changes.createFile(at, mode & Node.PERMISSIONS & ~files.umask);
      return files.descriptors.open(files.open(file, true, false), flags);
    }
    Errno.EEXIST.when(exclusive);
    Optional<SharedObject> library = files.library(name, at);
    if (library.isPresent()) {
      Errno.ENOTDIR.when(wantsFolder);
      Errno.EROFS.when(writes(flags));
      return files.descriptors.open(new ReadOnlyFile(library.get()), flags);
    }
    Node node = at.node().orElseThrow(() -> files.missing(at));
    Errno.ENOTDIR.when(wantsFolder && !(node instanceof Folder));
    if ((flags & O_PATH) != 0) {
      return files.descriptors.open(new PathOnly(node), flags);
    }
    int stream = STREAMS.indexOf(node.path());
    return stream < 0
        ? files.descriptors.open(open(node, flags), flags)
        : files.descriptors.duplicate(stream, 0, (flags & O_CLOEXEC) != 0);
  }

  private static boolean writes(int flags) {
    return (flags & (O_ACCMODE | O_TRUNC)) != O_RDONLY;
  }

  private OpenFile open(Node node, int flags) {
    Errno.ELOOP.when(node instanceof Link);
    Errno.EISDIR.when(node instanceof Folder && (writes(flags) || (flags & O_CREAT) != 0));
    if (node instanceof RegularFile && writes(flags)) {
      files.changes.requireWritable(node);
    }
    node.require(
        ((flags & O_ACCMODE) == O_WRONLY ? 0 : Node.R_OK) | (writes(flags) ? Node.W_OK : 0));
    if (node instanceof RegularFile file) {
      return files.open(file, writes(flags), (flags & O_TRUNC) != 0);
    } else if (node instanceof Folder folder) {
      return new OpenFolder(folder);
    }
    return switch (node.path()) {
      case "/dev/null" -> new DeviceFile(node, count -> new byte[0]);
      case DeviceFile.ZERO -> new DeviceFile(node, byte[]::new);
      case "/dev/random", "/dev/urandom" -> new DeviceFile(node, files.process::randomBytes);
      case "/proc/self/maps" -> new ReadOnlyFile(node, describeMappings());
      default -> {
        files.process.refusals.other(
            node.path() + ", since a guest cannot open the host's devices, pipes or sockets");
        throw Errno.EACCES.failure();
      }
    };
  }

  /** The text of {@code /proc/self/maps}, where glibc finds the first thread's stack. */
  private String describeMappings() {
    StringBuilder lines = new StringBuilder();
    for (Mapping each : files.process.space.mappings()) {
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
}
