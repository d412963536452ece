package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.linux.abi.Errno;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** The table of file descriptors. */
public final class Descriptors {
  public static final int LIMIT = 1024;

  static final int O_RDONLY = 0;
  static final int O_WRONLY = 1;
  static final int O_RDWR = 2;
  static final int O_ACCMODE = 3;
  static final int O_APPEND = 0x400;
  static final int O_NONBLOCK = 0x800;
  static final int O_DSYNC = 0x1000;
  static final int O_ASYNC = 0x2000;
  static final int O_NOATIME = 0x4_0000;
  static final int O_CLOEXEC = 0x8_0000;
  static final int O_SYNC = 0x10_0000 | O_DSYNC;
  static final int O_PATH = 0x20_0000;

  /** The flags of {@code open} that a description keeps. */
  private static final int STATUS_FLAGS =
      O_ACCMODE | O_APPEND | O_NONBLOCK | O_NOATIME | O_SYNC | O_PATH;

  /** An open file description, which duplicated descriptors share. */
  static final class Description {
    final OpenFile file;
    int flags;
    private int references;

    private Description(OpenFile file, int flags) {
      this.file = file;
      this.flags = flags;
    }

    boolean isClosed() {
      return references == 0;
    }

    boolean blocks() {
      return (flags & O_NONBLOCK) == 0;
    }
  }

  private final Map<Integer, Description> table = new HashMap<>();

  /** With no exec, this is only remembered. */
  private final BitSet closeOnExec = new BitSet();

  private int limit = LIMIT;

  /** Sets RLIMIT_NOFILE, which no new descriptor reaches. */
  public void setLimit(int newLimit) {
    limit = newLimit;
  }

  boolean isOpen(int descriptor) {
    return table.containsKey(descriptor);
  }

  boolean hasRoomFor(int count) {
    return table.keySet().stream().filter(each -> each < limit).count() + count <= limit;
  }

  OpenFile file(int descriptor) {
    return usable(descriptor).file;
  }

  /** A description on which more can be done than on one that was opened with O_PATH. */
  Description usable(int descriptor) {
    Description description = get(descriptor);
    Errno.EBADF.when((description.flags & O_PATH) != 0);
    return description;
  }

  boolean closesOnExec(int descriptor) {
    return closeOnExec.get(descriptor);
  }

  int setCloseOnExec(int descriptor, boolean closes) {
    closeOnExec.set(descriptor, closes);
    return 0;
  }

  Description get(int descriptor) {
    Description description = table.get(descriptor);
    if (description == null) {
      throw Errno.EBADF.failure();
    }
    return description;
  }

  int open(OpenFile file, int flags) {
    return put(
        lowestFree(0), new Description(file, flags & STATUS_FLAGS), (flags & O_CLOEXEC) != 0);
  }

  int duplicate(int descriptor, int least, boolean closesOnExec) {
    Description description = get(descriptor);
    Errno.EINVAL.when(least < 0 || least >= limit);
    return put(lowestFree(least), description, closesOnExec);
  }

  int duplicateTo(int descriptor, int target, boolean closesOnExec) {
    Errno.EBADF.when(target < 0 || target >= limit);
    Description description = get(descriptor);
    return descriptor == target ? target : put(target, description, closesOnExec);
  }

  int close(int descriptor) {
    Description description = get(descriptor);
    table.remove(descriptor);
    release(description);
    return 0;
  }

  private int put(int descriptor, Description description, boolean closesOnExec) {
    closeOnExec.set(descriptor, closesOnExec);
    description.references++;
    Description replaced = table.put(descriptor, description);
    if (replaced != null) {
      release(replaced);
    }
    return descriptor;
  }

  private static void release(Description description) {
    if (--description.references == 0) {
      description.file.close();
    }
  }

  private int lowestFree(int least) {
    int descriptor = least;
    while (isOpen(descriptor)) {
      descriptor++;
    }
    Errno.EMFILE.when(descriptor >= limit);
    return descriptor;
  }
}
