package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.linux.abi.Errno;
import java.util.HashMap;
import java.util.Map;

/** The table of file descriptors. */
public final class Descriptors {
  public static final int LIMIT = 1024;

  static final int O_RDONLY = 0;
  static final int O_WRONLY = 1;
  static final int O_ACCMODE = 3;
  static final int O_NONBLOCK = 0x800;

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

  boolean isOpen(int descriptor) {
    return table.containsKey(descriptor);
  }

  boolean hasRoomFor(int count) {
    return table.size() + count <= LIMIT;
  }

  public OpenFile file(int descriptor) {
    return get(descriptor).file;
  }

  Description get(int descriptor) {
    Description description = table.get(descriptor);
    if (description == null) {
      throw Errno.EBADF.failure();
    }
    return description;
  }

  int open(OpenFile file, int flags) {
    return put(lowestFree(0), new Description(file, flags & (O_ACCMODE | O_NONBLOCK)));
  }

  int duplicate(int descriptor, int least) {
    Errno.EINVAL.when(least < 0);
    return put(lowestFree(least), get(descriptor));
  }

  int duplicateTo(int descriptor, int target) {
    Errno.EBADF.when(target < 0 || target >= LIMIT);
    return put(target, get(descriptor));
  }

  int close(int descriptor) {
    Description description = get(descriptor);
    table.remove(descriptor);
    release(description);
    return 0;
  }

  private int put(int descriptor, Description description) {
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
    Errno.EMFILE.when(descriptor >= LIMIT);
    return descriptor;
  }
}
