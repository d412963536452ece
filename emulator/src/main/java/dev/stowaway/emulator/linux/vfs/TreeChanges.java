package dev.stowaway.emulator.linux.vfs;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.vfs.Node.Access;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The changes that a guest can make to its tree. Each is checked as Linux checks it, then made on
 * the host if the run may do that, and only then in the tree.
 *
 * @param refused is given the path of each file that no grant lets the guest change
 */
public record TreeChanges(FileTree tree, Consumer<String> refused) {
  /** What a new entry counts for against the limit of output. */
  private static final int BLOCK = 4096;

  public RegularFile createFile(Location at, int mode) {
    Errno.EISDIR.when(at.wantsFolder());
    RegularFile file = new RegularFile(tree, Node.S_IFREG | mode, 0);
    requireFree(at);
    tree.tell(
        at.folder(),
        () ->
            file.use(
                tree.changesHost() ? tree.host().createFile(at.path(), mode) : tree.privateFile(),
                true));
    add(at, file);
    file.touch();
    return file;
  }

  public void createFolder(Location at, int mode) {
    requireFree(at);
    onHost(at.folder(), () -> tree.host().createFolder(at.path(), mode));
    add(at, new Folder(tree, Node.S_IFDIR | mode)).touch();
  }

  public void createLink(Location at, String target) {
    Errno.ENOENT.when(target.isEmpty() || (at.wantsFolder() && at.node().isEmpty()));
    requireFree(at);
    onHost(at.folder(), () -> tree.host().createLink(at.path(), target));
    add(at, new Link(tree, target)).touch();
  }

  /** Makes a hard link. One to a file that is only readable would make that writable. */
  public void addName(Location at, Node node) {
    Errno.ENOENT.when(node.links() == 0 || (at.wantsFolder() && at.node().isEmpty()));
    requireFree(at);
    Errno.EXDEV.when(node.access != Access.WRITE);
    Errno.EPERM.when(node instanceof Folder);
    onHost(node, () -> tree.host().addName(at.path(), node.path()));
    add(at, node);
  }

  public void remove(Location at, boolean folder) {
    Errno.EISDIR.when(!folder && at.isDots());
    Errno.EINVAL.when(at.name().equals("."));
    Errno.ENOTEMPTY.when(at.isDots());
    requireRemovable(existing(at), folder);
    onHost(at.folder(), () -> tree.host().remove(at.path()));
    drop(at);
  }

  public void rename(Location from, Location to, boolean replaces) {
    Errno.EBUSY.when(from.isDots() || to.isDots());
    Node node = existing(from);
    requireChangeable(to);
    Errno.EEXIST.when(!replaces && to.node().isPresent());
    Errno.ENOTDIR.when(to.wantsFolder() && !(node instanceof Folder));
    Errno.EINVAL.when(to.folder().isWithin(node));
    Errno.ENOTEMPTY.when(to.node().filter(from.folder()::isWithin).isPresent());
    if (to.node().equals(from.node())) {
      return;
    }
    Errno.EBUSY.when(node.pinned);
    to.node().ifPresent(old -> requireRemovable(old, node instanceof Folder));
    onHost(node, () -> tree.host().rename(from.path(), to.path()));
    to.node().ifPresent(unused -> drop(to));
    add(to, node);
    drop(from);
  }

  public void setMode(Node node, int mode) {
    requireWritable(node);
    Errno.EOPNOTSUPP.when(node instanceof Link);
    onHost(node, () -> tree.host().setMode(node.path(), mode));
    node.mode = (node.mode & Node.S_IFMT) | (mode & Node.PERMISSIONS);
    node.changed = tree.now();
  }

  /** A time for a file: the guest's, and the one that the host's copy gets. */
  public record Time(Instant guest, Instant host) {}

  public Time now() {
    return new Time(tree.now(), Instant.now());
  }

  public void setTimes(Node node, Optional<Time> accessed, Optional<Time> modified) {
    requireWritable(node);
    // Java sets times through a descriptor, and to open a device or a pipe could block.
    Errno.EPERM.when(node.getClass() == Node.class);
    onHost(node, () -> tree.host().setTimes(node.path(), onHost(modified), onHost(accessed)));
    accessed.ifPresent(time -> node.accessed = time.guest);
    modified.ifPresent(time -> node.modified = time.guest);
    node.changed = tree.now();
  }

  /** Fails unless a grant lets the guest change a file. */
  public void requireWritable(Node node) {
    if (node.access != Access.WRITE) {
      refused.accept(node.path());
      throw Errno.EROFS.failure();
    }
  }

  private Node existing(Location at) {
    Errno.ENOENT.when(at.node().isEmpty());
    requireChangeable(at);
    return at.node().orElseThrow();
  }

  private void requireFree(Location at) {
    Errno.EEXIST.when(at.node().isPresent());
    requireChangeable(at);
    tree.charge(BLOCK);
  }

  private void requireChangeable(Location at) {
    if (at.folder().access != Access.WRITE) {
      refused.accept(at.path());
      throw (at.hasParent() ? Errno.EROFS : Errno.ENOENT).failure();
    }
    Errno.ENOENT.when(!at.hasParent());
    at.folder().require(Node.W_OK);
  }

  private static void requireRemovable(Node node, boolean folder) {
    Errno.ENOTDIR.when(folder && !(node instanceof Folder));
    Errno.EISDIR.when(!folder && node instanceof Folder);
    Errno.EBUSY.when(node.pinned);
    Errno.ENOTEMPTY.when(node instanceof Folder each && !each.list().isEmpty());
  }

  private Node add(Location at, Node node) {
    at.folder().adopt(at.name(), node);
    at.folder().touch();
    node.changed = tree.now();
    return node;
  }

  private void drop(Location at) {
    at.folder().drop(at.name());
    at.folder().touch();
    if (at.node().orElseThrow() instanceof RegularFile file) {
      file.closeIfUnused();
    }
  }

  /** A file that has been removed has no path by which to reach it. */
  private void onHost(Node subject, FileTree.Action action) {
    if (tree.changesHost() && subject.links() > 0) {
      tree.tell(subject, action);
    }
  }

  private static @Nullable FileTime onHost(Optional<Time> time) {
    return time.map(each -> FileTime.from(each.host)).orElse(null);
  }
}
