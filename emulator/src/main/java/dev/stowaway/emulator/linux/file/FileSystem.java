package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.host.InputListener;
import dev.stowaway.emulator.host.Libraries;
import dev.stowaway.emulator.host.SharedObject;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.exec.Executable;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.vfs.FileTree;
import dev.stowaway.emulator.linux.vfs.Folder;
import dev.stowaway.emulator.linux.vfs.Location;
import dev.stowaway.emulator.linux.vfs.Node;
import dev.stowaway.emulator.linux.vfs.RegularFile;
import dev.stowaway.emulator.linux.vfs.TreeChanges;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** The process's view of files: its descriptors, its working folder, the tree and the libraries. */
public final class FileSystem {
  final GuestProcess process;
  final Descriptors descriptors;
  final FileTree tree;
  final TreeChanges changes;
  final FileMappings mappings;

  Folder workingFolder;

  /** ----w--w-. */
  int umask = 0x12;

  private final Executable program;

  public FileSystem(GuestProcess process, Descriptors descriptors, Executable program) {
    this.process = process;
    this.descriptors = descriptors;
    this.program = program;
    tree = new FileTree(process, program.guestPath());
    changes = new TreeChanges(tree, path -> refuse(path, true));
    mappings = new FileMappings(process, descriptors);
    workingFolder = tree.start();
  }

  /** The system calls on paths and descriptors. */
  public List<SystemCall.Group> calls() {
    return List.of(
        new OpenCalls(this), new StatusCalls(this), new TreeCalls(this), new DescriptorCalls(this));
  }

  public FileMappings mappings() {
    return mappings;
  }

  public void listen(InputListener listener) {
    tree.listen(listener);
  }

  /** Does what is left to do when the process ends, however it does. */
  public void close() {
    try {
      mappings.storeAll();
    } finally {
      tree.close();
    }
  }

  /** The path in one argument. */
  PathName name(Arguments a, int index) {
    return new PathName(PathName.AT_FDCWD, process.path(a.get(index)));
  }

  /** The descriptor in one argument and the path in the next. */
  PathName nameAt(Arguments a, int index) {
    return new PathName(a.getInt(index), process.path(a.get(index + 1)));
  }

  Location locate(PathName name, boolean follows) {
    return tree.locate(start(name), name.text(), follows);
  }

  /** The file that a path and the AT flags of its call name. */
  Node node(PathName name, int flags) {
    if (name.isDescriptor(flags)) {
      return name.start() == PathName.AT_FDCWD
          ? workingFolder
          : descriptors.get(name.start()).file.node().orElseThrow(Errno.EPERM::failure);
    }
    Location at = locate(name, (flags & PathName.AT_SYMLINK_NOFOLLOW) == 0);
    return at.node().orElseThrow(() -> missing(at));
  }

  /** The same for a call that also sees shared libraries and their folders. */
  FileStatus status(PathName name, int flags) {
    if (name.isDescriptor(flags)) {
      return name.start() == PathName.AT_FDCWD
          ? FileStatus.of(workingFolder)
          : descriptors.get(name.start()).file.status();
    }
    Location at = locate(name, (flags & PathName.AT_SYMLINK_NOFOLLOW) == 0);
    return outsideTree(name, at, this::libraryStatus)
        .or(() -> at.node().map(FileStatus::of))
        .orElseThrow(() -> missing(at));
  }

  Optional<SharedObject> library(PathName name, Location at) {
    return outsideTree(name, at, Libraries::open);
  }

  /** The dynamic loader sees the libraries first, so that a grant never hides the sysroot's. */
  private <T> Optional<T> outsideTree(
      PathName name, Location at, BiFunction<Libraries, String, Optional<T>> search) {
    if (at.node().isPresent() && !inLoader()) {
      return Optional.empty();
    }
    boolean asGiven = name.text().startsWith("/") || standsIn(start(name));
    String path = asGiven ? name.text() : start(name).path() + "/" + name.text();
    // The link /proc/self/exe leads to the program.
    String found = at.path().equals(program.guestPath()) ? at.path() : path;
    return program.libraries().flatMap(all -> search.apply(all, found));
  }

  private Optional<FileStatus> libraryStatus(Libraries libraries, String path) {
    if (libraries.isFolder(path)) {
      tree.listener().foundLibraryFolder(path);
      return Optional.of(new FileStatus(Node.S_IFDIR, 0, 0));
    }
    return libraries.open(path).map(library -> new ReadOnlyFile(library).status());
  }

  /** The failure for a file that is not in the tree. */
  Errno.Failure missing(Location at) {
    if (at.isHidden() && !inLoader()) {
      refuse(at.path(), false);
    }
    return Errno.ENOENT.failure();
  }

  /** Notes a refusal, by the path that the user would know. */
  void refuse(String path, boolean writes) {
    String folder = Libraries.PROGRAM_FOLDER + "/";
    boolean relative = standsIn(tree.start()) && (path + "/").startsWith(folder);
    process.refusals.file(
        relative
            ? process.config.access().workingFolder() + path.substring(folder.length() - 1)
            : path,
        writes);
  }

  /** Whether a folder is the one that stands in for the host's current folder. */
  private boolean standsIn(Folder folder) {
    return folder == tree.start() && process.config.access().grants().isEmpty();
  }

  private boolean inLoader() {
    return program.loader().contains(process.cpu.registers().pc());
  }

  Folder start(PathName name) {
    if (name.start() == PathName.AT_FDCWD || name.text().startsWith("/")) {
      return workingFolder;
    }
    if (descriptors.get(name.start()).file.node().orElse(null) instanceof Folder folder) {
      return folder;
    }
    throw Errno.ENOTDIR.failure();
  }

  GrantedFile open(RegularFile file, boolean writes, boolean truncates) {
    return new GrantedFile(file, writes, truncates, mappings, process.config.limits());
  }
}
