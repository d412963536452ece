package dev.stowaway.emulator.linux;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.file.Descriptors;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.memory.AddressLayout;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.Mapping;
import dev.stowaway.emulator.memory.Pages;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code getrlimit(2)} and its kin. A limit that would not be enforced cannot be set. */
final class ResourceLimits implements SystemCall.Group {
  private static final int RLIMIT_STACK = 3;
  private static final int RLIMIT_NOFILE = 7;
  private static final int RLIMIT_AS = 9;
  private static final int RLIMIT_NICE = 13;
  private static final int RLIMIT_RTPRIO = 14;
  private static final int RLIMIT_COUNT = 16;
  private static final long RLIM_INFINITY = -1;

  /** CPU, FSIZE, DATA, NPROC, MEMLOCK and SIGPENDING. The rest limit what no guest can use. */
  private static final Set<Integer> NOT_ENFORCED = Set.of(0, 1, 2, 6, 8, 11);

  /** The gap that Linux keeps between the stack and the mappings below it. */
  private static final long STACK_GUARD_GAP = 1 << 20;

  private record ResourceLimit(long soft, long hard) {}

  private final GuestProcess process;
  private final Descriptors descriptors;
  private final Map<Integer, ResourceLimit> limits = new HashMap<>();
  private long stackStart;

  ResourceLimits(GuestProcess process, Descriptors descriptors) {
    this.process = process;
    this.descriptors = descriptors;
    stackStart = process.space.layout().userEnd() - AddressLayout.STACK_SIZE;
    limits.put(RLIMIT_STACK, new ResourceLimit(AddressLayout.STACK_SIZE, RLIM_INFINITY));
    limits.put(RLIMIT_NOFILE, new ResourceLimit(Descriptors.LIMIT, Descriptors.LIMIT));
    limits.put(RLIMIT_NICE, new ResourceLimit(0, 0));
    limits.put(RLIMIT_RTPRIO, new ResourceLimit(0, 0));
  }

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "getrlimit" -> a -> exchange(a.getInt(0), 0, a.get(1), process.wordSize);
      case "setrlimit" -> a -> exchange(a.getInt(0), a.get(1), 0, process.wordSize);
      case "prlimit64" ->
          a -> {
            process.requireOwn(a.getInt(0));
            return exchange(a.getInt(1), a.get(2), a.get(3), Long.BYTES);
          };
      default -> null;
    };
  }

  private long exchange(int resource, long from, long to, int size) {
    Errno.EINVAL.when(resource < 0 || resource >= RLIMIT_COUNT);
    var old = limits.getOrDefault(resource, new ResourceLimit(RLIM_INFINITY, RLIM_INFINITY));
    if (from != 0) {
      var limit = new ResourceLimit(read(from, size), read(from + size, size));
      Errno.EINVAL.when(Long.compareUnsigned(limit.soft, limit.hard) > 0);
      Errno.EPERM.when(Long.compareUnsigned(limit.hard, old.hard) > 0);
      enforce(resource, limit.soft < 0 ? Long.MAX_VALUE : limit.soft);
      limits.put(resource, limit);
    }
    if (to != 0) {
      process.memory.write(to, size, old.soft);
      process.memory.write(to + size, size, old.hard);
    }
    return 0;
  }

  private long read(long address, int size) {
    long limit = process.memory.read(address, size);
    return Cursor.signExtend(limit, size * Byte.SIZE) == RLIM_INFINITY ? RLIM_INFINITY : limit;
  }

  private void enforce(int resource, long limit) {
    switch (resource) {
      case RLIMIT_AS -> process.space.setGuestLimit(limit);
      case RLIMIT_NOFILE -> descriptors.setLimit((int) limit);
      case RLIMIT_STACK -> resizeStack(limit);
      default ->
          process.lacks(NOT_ENFORCED.contains(resource) && limit != Long.MAX_VALUE, Errno.EINVAL);
    }
  }

  /** As on Linux, the stack can grow no further than to the mappings that were placed below it. */
  private void resizeStack(long limit) {
    AddressSpace space = process.space;
    AddressLayout layout = space.layout();
    long start =
        Math.max(layout.userEnd() - Pages.floor(limit), layout.mmapTop() + STACK_GUARD_GAP);
    if (start < stackStart) {
      for (Mapping obstacle : space.within(start, stackStart)) {
        start = obstacle.end();
      }
      Mapping stack = space.mappingAt(layout.userEnd() - 1).orElseThrow(Errno.ENOMEM::failure);
      Errno.ENOMEM.when(
          start < stackStart
              && !space.tryMap(start, stackStart, stack.protection(), stack.origin()));
      stackStart = start;
    } else {
      // Pages that are in use stay.
      long end = stackStart;
      while (end < start && process.memory.isZeroPage(end)) {
        end += Pages.SIZE;
      }
      space.unmap(stackStart, end);
      stackStart = end;
    }
  }
}
