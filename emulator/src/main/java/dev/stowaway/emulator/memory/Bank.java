package dev.stowaway.emulator.memory;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.emulator.engine.NativeFiles;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * An aligned 64 MiB of guest addresses, backed by host memory that both Java and the engine use
 * directly. The host commits a page only when it is touched.
 */
final class Bank {
  static final int SHIFT = 26;
  static final int SIZE = 1 << SHIFT;

  private static final int MAP_FIXED = 0x10;

  /** MAP_PRIVATE, MAP_ANONYMOUS and MAP_NORESERVE. */
  private static final int LAZY = Platform.isMac() ? 0x1042 : 0x4022;

  /** A multiple of the page size of any host. */
  private static final int HOST_PAGE = 1 << 16;

  private static final byte[] ZEROS = new byte[HOST_PAGE];

  static {
    NativeLibrary libc = NativeFiles.open(Platform.C_LIBRARY_NAME);
    Native.register(Bank.class, libc);
  }

  final long host = allocate(0, SIZE, LAZY);
  final ByteBuffer bytes = new Pointer(host).getByteBuffer(0, SIZE).order(ByteOrder.LITTLE_ENDIAN);

  /** The protection of each page. */
  final byte[] protections = new byte[SIZE >> Pages.SHIFT];

  static int offset(long address) {
    return (int) address & (SIZE - 1);
  }

  /** Where a range leaves the bank that it starts in. */
  static long endWithin(long start, long end) {
    return Math.min(end, start - offset(start) + SIZE);
  }

  /** Zeroes a range, giving whole pages back to the host unless they are to be kept. */
  void zero(int from, int to, boolean keepPages) {
    if (keepPages) {
      for (int at = from; at < to; at += HOST_PAGE) {
        bytes.put(at, ZEROS, 0, Math.min(HOST_PAGE, to - at));
      }
      return;
    }
    int first = Math.min(to, (from + HOST_PAGE - 1) & -HOST_PAGE);
    int last = Math.max(first, to & -HOST_PAGE);
    bytes.put(from, ZEROS, 0, first - from).put(last, ZEROS, 0, to - last);
    if (first < last) {
      allocate(host + first, last - first, LAZY | MAP_FIXED);
    }
  }

  void release() {
    munmap(host, SIZE);
  }

  private static long allocate(long address, int size, int flags) {
    long result = mmap(address, size, Pages.DATA, flags, -1, 0);
    if (result == -1) {
      throw new StowawayException(
          "the host refused more memory for the guest; free some, or raise `ulimit -v`");
    }
    return result;
  }

  private static native long mmap(long at, long size, int prot, int flags, int fd, long offset);

  private static native int munmap(long address, long size);
}
