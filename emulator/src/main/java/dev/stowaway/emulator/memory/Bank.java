package dev.stowaway.emulator.memory;

import dev.stowaway.emulator.unicorn.HostMemory;
import java.nio.ByteBuffer;

/**
 * An aligned 64 MiB of guest addresses, backed by host memory that both Java and the engine use
 * directly. The host commits a page only when it is touched.
 */
final class Bank {
  static final int SHIFT = 26;
  static final int SIZE = 1 << SHIFT;

  /** A multiple of the page size of any host. */
  private static final int HOST_PAGE = 1 << 16;

  private static final byte[] ZEROS = new byte[HOST_PAGE];

  final long host = HostMemory.map(0, SIZE);
  final ByteBuffer bytes = HostMemory.view(host, SIZE);

  /** The protection of each page. */
  final byte[] protections = new byte[SIZE >> Pages.SHIFT];

  static int offset(long address) {
    return (int) address & (SIZE - 1);
  }

  /** The end of a range, or of the bank that the range starts in if that comes first. */
  static long endWithin(long start, long end) {
    return Math.min(end, start - offset(start) + SIZE);
  }

  /** Zeroes a range. Whole pages go back to the host unless {@code keepPages} is set. */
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
      HostMemory.map(host + first, last - first);
    }
  }

  void release() {
    HostMemory.munmap(host, SIZE);
  }
}
