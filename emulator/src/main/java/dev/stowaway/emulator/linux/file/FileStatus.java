package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.linux.vfs.Node;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * What {@code stat} tells of a file.
 *
 * @param times of access, modification and status change
 */
public record FileStatus(
    int device, long inode, int mode, int links, long size, List<Instant> times) {
  private static final int TREE_DEVICE = 1;
  private static final int OTHER_DEVICE = 2;

  /** r-xr-xr-x. */
  private static final int PERMISSIONS = 0x16d;

  private static final List<Instant> AT_START =
      Collections.nCopies(3, Instant.EPOCH.plusNanos(ProcessClock.EPOCH));

  /** Of a file that is not in the tree, such as a pipe or a library. */
  public FileStatus(int type, long inode, long size) {
    this(OTHER_DEVICE, inode, type | PERMISSIONS, 1, size, AT_START);
  }

  boolean isInTree() {
    return device == TREE_DEVICE;
  }

  static FileStatus of(Node node) {
    return new FileStatus(
        TREE_DEVICE, node.inode(), node.mode(), node.links(), node.size(), node.times());
  }
}
