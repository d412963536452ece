package dev.stowaway.emulator.linux.vfs;

import java.nio.charset.StandardCharsets;

/** A symbolic link. Its target is a path of the guest, whatever it would lead to on the host. */
public final class Link extends Node {
  /** lrwxrwxrwx. */
  private static final int MODE = S_IFLNK | 0x1ff;

  private final String target;

  Link(FileTree tree, String target) {
    super(tree, MODE);
    this.target = target;
  }

  public String target() {
    return target;
  }

  @Override
  public long size() {
    return target.getBytes(StandardCharsets.UTF_8).length;
  }
}
