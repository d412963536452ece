package dev.stowaway.emulator.linux.vfs;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.host.HostFiles;
import dev.stowaway.emulator.host.InputListener;
import dev.stowaway.emulator.host.Libraries;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.linux.vfs.Node.Access;
import dev.stowaway.support.access.FileSource;
import dev.stowaway.support.access.HostAccess;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The files of one run. Paths are resolved here, name by name, and never by the host. A link or
 * {@code ..} can therefore lead only to another node of this tree.
 */
public final class FileTree {
  /** The times of every file that the guest has not changed. */
  static final Instant START = Instant.EPOCH.plusNanos(ProcessClock.EPOCH);

  private static final int MAX_LINKS = 40;
  private static final int NAME_MAX = 255;

  /** dr-xr-xr-x. */
  private static final int CLOSED_FOLDER = Node.S_IFDIR | 0x16d;

  /** rw-rw-rw-. */
  private static final int DEVICE = Node.S_IFCHR | 0x1b6;

  /** r--r--r--. */
  private static final int GENERATED = Node.S_IFREG | 0x124;

  private static final List<String> DEVICES =
      List.of("null", "zero", "random", "urandom", "stdin", "stdout", "stderr");

  /** A question to the host. */
  interface Query<T> {
    T get() throws IOException;
  }

  private interface LookUp {
    @Nullable Node find(Folder folder, String name);
  }

  /** A request to the host. */
  interface Action {
    void run() throws IOException;
  }

  private final GuestProcess process;
  private final HostAccess access;
  private final HostFiles host = new HostFiles();
  private final Folder root = new Folder(this, CLOSED_FOLDER);
  private final Folder proc;
  private final Folder start;
  private final Set<FileChannel> channels = new HashSet<>();
  private final Map<String, FileSource.Info> foundAtStart = new LinkedHashMap<>();
  private InputListener listener;
  private long inodes;
  private long charged;

  /** A guest without grants starts in an empty folder, so that it runs alike from any. */
  public FileTree(GuestProcess process, String programPath) {
    this.process = process;
    access = process.config.access();
    listener =
        new InputListener() {
          @Override
          public void found(String path, FileSource.Info info) {
            foundAtStart.put(path, info);
          }
        };
    root.origin = "/";
    Folder dev = addFolder(root, "dev");
    dev.origin = "/dev";
    DEVICES.forEach(name -> dev.adopt(name, new Node(this, DEVICE)));
    proc = addFolder(root, "proc");
    Folder self = addFolder(proc, "self");
    self.adopt("maps", new Node(this, GENERATED));
    self.adopt("exe", new Link(this, programPath));
    start =
        access.grants().isEmpty()
            ? addFolder(root, Libraries.PROGRAM_FOLDER.substring(1))
            : reveal(access.workingFolder(), false);
    // The host's own /dev and /proc lead to much more than files.
    Map<Node, Access> grants = new HashMap<>(Map.of(dev, Access.CLOSED, proc, Access.CLOSED));
    for (HostAccess.Grant grant : access.grants()) {
      Folder folder = reveal(grant.folder(), true);
      if (folder == dev || folder.isWithin(proc)) {
        throw notGrantable(grant.folder());
      }
      if (grants.get(folder) != Access.WRITE) {
        grants.put(folder, grant.writable() ? Access.WRITE : Access.READ);
      }
    }
    spread(root, Access.CLOSED, grants);
    listener = InputListener.NONE;
  }

  private Folder addFolder(Folder parent, String name) {
    Folder folder = new Folder(this, CLOSED_FOLDER);
    folder.pinned = true;
    parent.adopt(name, folder);
    return folder;
  }

  /** Adds the folders and links on the way to a folder of the host. */
  private Folder reveal(Path path, boolean pins) {
    LookUp lookUp =
        (folder, name) -> {
          Node node = folder.find(name, true);
          if (node != null) {
            node.pinned |= pins;
          }
          return node;
        };
    try {
      if (walk(root, path.toString(), true, lookUp).node().orElse(null) instanceof Folder folder) {
        return folder;
      }
      throw notGrantable(path);
    } catch (Errno.Failure failure) {
      throw notGrantable(path);
    }
  }

  private static StowawayException notGrantable(Path folder) {
    return new StowawayException(
        "a guest cannot be given %s; use an ordinary folder that exists".formatted(folder));
  }

  private static void spread(Node node, Access outer, Map<Node, Access> grants) {
    node.access = grants.getOrDefault(node, outer);
    if (node instanceof Folder folder) {
      folder.entries.values().forEach(entry -> spread(entry, node.access, grants));
    }
  }

  /** The first working folder. */
  public Folder start() {
    return start;
  }

  /** Reports the inputs so far, and each later one. */
  public void listen(InputListener newListener) {
    listener = newListener;
    foundAtStart.forEach(listener::found);
  }

  public InputListener listener() {
    return listener;
  }

  /**
   * Resolves a path as path_resolution(7) describes.
   *
   * @param follows whether a link at the very end is followed
   */
  public Location locate(Folder from, String path, boolean follows) {
    Location at = walk(from, path, follows || path.endsWith("/"), Folder::find);
    Errno.ENOTDIR.when(
        at.wantsFolder() && at.node().filter(node -> !(node instanceof Folder)).isPresent());
    return at;
  }

  /** Finds the entry that a path's last name is, to make or remove it. */
  public Location locateEntry(Folder from, String path) {
    return walk(from, path, false, Folder::find);
  }

  private Location walk(Folder from, String path, boolean follows, LookUp lookUp) {
    Errno.ENOENT.when(path.isEmpty());
    Deque<String> rest = new ArrayDeque<>();
    Folder folder = enter(from, path, rest);
    boolean wantsFolder = path.endsWith("/");
    int links = 0;
    while (true) {
      String name = rest.remove();
      folder.require(Node.X_OK);
      Errno.ENAMETOOLONG.when(name.getBytes(StandardCharsets.UTF_8).length > NAME_MAX);
      Node node = lookUp.find(folder, name);
      if (node == null) {
        rest.addFirst(name);
        return new Location(folder, String.join("/", rest), Optional.empty(), wantsFolder);
      } else if (node instanceof Link link && (follows || !rest.isEmpty())) {
        Errno.ELOOP.when(++links > MAX_LINKS);
        wantsFolder |= rest.isEmpty() && link.target().endsWith("/");
        folder = enter(folder, link.target(), rest);
      } else if (rest.isEmpty()) {

        return new Location(folder, name, Optional.of(node), wantsFolder);
      } else if (node instanceof Folder next) {
        folder = next;
      } else {
        throw Errno.ENOTDIR.failure();
      }
    }
  }

  /** Puts a path's names before the rest, and returns the folder where it begins. */
  private Folder enter(Folder from, String path, Deque<String> rest) {
    String[] names = path.split("/", -1);
    for (int i = names.length - 1; i >= 0; i--) {
      if (!names[i].isEmpty()) {
        rest.addFirst(names[i]);
      }
    }
    if (rest.isEmpty()) {
      rest.add(".");
    }
    return path.startsWith("/") ? root : from;
  }

  /** How much more may be added to files. */
  public long room() {
    return process.config.limits().get(Limit.OUTPUT) - charged;
  }

  /** Closes the host's files, which deletes the private copies. */
  public void close() {
    List.copyOf(channels).forEach(channel -> tell(root, () -> replace(channel, null)));
  }

  Optional<Node> load(String hostPath, String origin) {
    return ask(() -> hostPath, () -> source().find(hostPath))
        .map(
            info -> {
              listener.found(origin, info);
              Node node =
                  switch (info.mode() & Node.S_IFMT) {
                    case Node.S_IFDIR -> new Folder(this, info.mode());
                    case Node.S_IFREG -> new RegularFile(this, info.mode(), info.size());
                    case Node.S_IFLNK -> new Link(this, info.target());
                    default -> new Node(this, info.mode());
                  };
              node.origin = origin;
              return node;
            });
  }

  void charge(long bytes) {
    if (bytes > room()) {
      throw RunEnded.atLimit(
          "the guest added more than its limit of %s to files; raise %s, or make it write less"
              .formatted(
                  Limit.OUTPUT.describe(process.config.limits().get(Limit.OUTPUT)),
                  Limit.OUTPUT.option()));
    }
    charged += bytes;
  }

  /** An empty file that has no name on the host. */
  FileChannel privateFile() {
    try {
      return FileChannel.open(Files.createTempFile("stowaway", null), READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw new StowawayException(
          "cannot keep a private copy of the program's files in %s; make room there"
              .formatted(System.getProperty("java.io.tmpdir")),
          e);
    }
  }

  void replace(@Nullable FileChannel old, @Nullable FileChannel next) throws IOException {
    if (next != null) {
      channels.add(next);
    }
    if (old != null) {
      channels.remove(old);
      old.close();
    }
  }

  void tell(Node subject, Action action) {
    ask(
        subject,
        () -> {
          action.run();
          return subject;
        });
  }

  <T> T ask(Node subject, Query<T> query) {
    return ask(subject::path, query);
  }

  /** A failure that says nothing about the file, such as a full disk, is not the guest's. */
  private <T> T ask(Supplier<String> path, Query<T> query) {
    try {
      return query.get();
    } catch (NoSuchFileException e) {
      throw Errno.ENOENT.failure();
    } catch (AccessDeniedException e) {
      throw Errno.EACCES.failure();
    } catch (FileAlreadyExistsException e) {
      throw Errno.EEXIST.failure();
    } catch (DirectoryNotEmptyException e) {
      throw Errno.ENOTEMPTY.failure();
    } catch (AtomicMoveNotSupportedException e) {
      throw Errno.EXDEV.failure();
    } catch (InvalidPathException e) {
      throw new StowawayException(
          "Java cannot name %s in this locale; set LC_ALL=C.UTF-8".formatted(path.get()), e);
    } catch (IOException e) {
      throw new StowawayException(
          "the host failed the program's use of %s (%s); check that folder"
              .formatted(path.get(), e.getMessage()),
          e);
    }
  }

  Folder root() {
    return root;
  }

  HostFiles host() {
    return host;
  }

  FileSource source() {
    return access.embedded().orElse(host);
  }

  boolean changesHost() {
    return access.changesHost();
  }

  long nextInode() {
    return ++inodes;
  }

  Instant now() {
    return START.plusNanos(process.clock.now());
  }
}
