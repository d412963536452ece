package dev.stowaway.emulator.linux.vfs;

import dev.stowaway.emulator.linux.abi.Errno;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A file of any type. This class itself stands for a device, a named pipe or a socket. */
public sealed class Node permits Folder, RegularFile, Link {
  public static final int S_IFMT = 0xf000;
  public static final int S_IFCHR = 0x2000;
  public static final int S_IFDIR = 0x4000;
  public static final int S_IFREG = 0x8000;
  public static final int S_IFLNK = 0xa000;

  /** The bits of a mode that {@code chmod} sets. */
  public static final int PERMISSIONS = 0xfff;

  public static final int R_OK = 4;
  public static final int W_OK = 2;
  public static final int X_OK = 1;

  private static final int OWNER_SHIFT = 6;

  /** What the innermost grant allows. A closed folder shows only the way to the granted ones. */
  public enum Access {
    CLOSED,
    READ,
    WRITE
  }

  /** An entry in a folder. */
  record Name(Folder folder, String text) {}

  final FileTree tree;
  final List<Name> names = new ArrayList<>(1);

  /** Its path on the host before the run; null if the guest or the kernel made it. */
  @Nullable String origin;

  /** Whether it is on the way to a granted folder, and so must stay where it is. */
  boolean pinned;

  Access access = Access.CLOSED;
  int mode;

  // The host's times would make one run differ from the next.
  Instant accessed = FileTree.START;
  Instant modified = FileTree.START;
  Instant changed = FileTree.START;

  private long inode;

  Node(FileTree tree, int mode) {
    this.tree = tree;
    this.mode = mode;
  }

  public final int mode() {
    return mode;
  }

  public final Access access() {
    return access;
  }

  /** Files are numbered in the order in which the guest asks. */
  public final long inode() {
    if (inode == 0) {
      inode = tree.nextInode();
    }
    return inode;
  }

  public int links() {
    return names.size();
  }

  public long size() {
    return 0;
  }

  /** The times of access, modification and status change. */
  public final List<Instant> times() {
    return List.of(accessed, modified, changed);
  }

  /** Its absolute path, with no link in it. Meaningless once it has been removed. */
  public final String path() {
    Deque<String> parts = new ArrayDeque<>();
    for (Node at = this; !at.names.isEmpty(); at = at.names.get(0).folder) {
      parts.addFirst(at.names.get(0).text);
    }
    return "/" + String.join("/", parts);
  }

  /** Fails unless the owner, which the guest always is, has these permissions. */
  public final void require(int permissions) {
    Errno.EACCES.when(!permits(mode, permissions));
  }

  public static boolean permits(int mode, int permissions) {
    return (mode >> OWNER_SHIFT & permissions) == permissions;
  }

  final void touch() {
    modified = tree.now();
    changed = modified;
  }

  /** Where the host has it now. Only valid for a file that the host has. */
  final String hostPath() {
    return tree.changesHost() ? path() : Objects.requireNonNull(origin);
  }
}
