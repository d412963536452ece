package dev.stowaway.emulator.linux.file;

/**
 * A path as a system call gave it.
 *
 * @param start the descriptor of the folder where a relative path starts, or {@link #AT_FDCWD}
 */
record PathName(int start, String text) {
  static final int AT_FDCWD = -100;
  static final int AT_SYMLINK_NOFOLLOW = 0x100;
  static final int AT_EMPTY_PATH = 0x1000;

  /** Whether the call's flags make it stand for the descriptor itself. */
  boolean isDescriptor(int flags) {
    return text.isEmpty() && (flags & AT_EMPTY_PATH) != 0;
  }
}
