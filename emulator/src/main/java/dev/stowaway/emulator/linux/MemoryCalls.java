package dev.stowaway.emulator.linux;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.file.FileMappings;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.Mapping;
import dev.stowaway.emulator.memory.Mapping.Origin;
import dev.stowaway.emulator.memory.Pages;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The system calls for the heap and memory mappings. */
final class MemoryCalls implements SystemCall.Group {
  private static final int MAP_PRIVATE = 2;
  private static final int MAP_TYPE = 0xf;
  private static final int MAP_FIXED = 0x10;
  private static final int MAP_ANONYMOUS = 0x20;
  private static final int MAP_FIXED_NOREPLACE = 0x10_0000;
  private static final int PROT_GROWSDOWN = 0x100_0000;
  private static final int MREMAP_MAYMOVE = 1;
  private static final int MADV_DONTNEED = 4;
  private static final int PROTECTIONS = Pages.DATA | Pages.EXECUTE;

  private final GuestProcess process;
  private final AddressSpace space;
  private final FileMappings files;
  private final Origin heap = Origin.anonymous("[heap]");
  private final long heapStart;
  private long heapEnd;

  MemoryCalls(GuestProcess process, FileMappings files, long heapStart) {
    this.process = process;
    this.space = process.space;
    this.files = files;
    this.heapStart = heapStart;
    this.heapEnd = heapStart;
  }

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "brk" -> a -> moveBreak(a.get(0));
      case "mmap" -> a -> map(a, a.get(5));
      case "mmap2" -> a -> map(a, a.get(5) * Pages.SIZE);
      case "munmap" -> this::unmap;
      case "mprotect" -> this::protect;
      case "mremap" -> this::remap;
      case "madvise" -> this::advise;
      case "msync" ->
          a -> {
            files.store(a.get(0), a.get(0) + Pages.ceil(a.get(1)));
            return requireMapped(a.get(0), a.get(1));
          };
      // Nothing is ever paged out.
      case "mlock", "munlock" -> a -> requireMapped(Pages.floor(a.get(0)), a.get(1));
      default -> null;
    };
  }

  private long moveBreak(long request) {
    if (request < heapStart || request > space.layout().userEnd()) {
      return heapEnd;
    }
    long from = Pages.ceil(heapEnd);
    long to = Pages.ceil(request);
    if (to <= from) {
      space.unmap(to, from);
      heapEnd = request;
    } else if (space.isFree(from, to) && space.tryMap(from, to, Pages.DATA, heap)) {
      heapEnd = request;
    }
    return heapEnd;
  }

  private long map(Arguments a, long offset) {
    int flags = a.getInt(3);
    Errno.EINVAL.when(a.get(1) == 0 || (flags & MAP_TYPE) == 0 || Pages.floor(offset) != offset);
    long size = size(a.get(1));
    int protection = a.getInt(2) & PROTECTIONS;
    boolean shared = (flags & MAP_TYPE) != MAP_PRIVATE;
    Optional<FileMappings.Request> file =
        (flags & MAP_ANONYMOUS) == 0
            ? files.request(a.getInt(4), offset, size, protection, shared)
            : Optional.empty();
    long start = place(a.get(0), size, flags);
    if (file.isPresent()) {
      file.get().mapAt(start);
    } else {
      Errno.ENOMEM.when(!space.tryMap(start, start + size, protection, Origin.anonymous("")));
    }
    return start;
  }

  private long place(long hint, long size, int flags) {
    if ((flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) != 0) {
      long end = end(hint, size, Errno.ENOMEM);
      Errno.EEXIST.when((flags & MAP_FIXED_NOREPLACE) != 0 && !space.isFree(hint, end));
      return hint;
    }
    long start = Pages.floor(hint);
    if (space.layout().isUser(start, size) && space.isFree(start, start + size)) {
      return start;
    }
    return space.findFree(size).orElseThrow(Errno.ENOMEM::failure);
  }

  private long unmap(Arguments a) {
    Errno.EINVAL.when(a.get(1) == 0);
    space.unmap(a.get(0), end(a.get(0), a.get(1), Errno.EINVAL));
    return 0;
  }

  private long protect(Arguments a) {
    long start = a.get(0);
    long end = end(start, a.get(1), Errno.ENOMEM);
    if ((a.getInt(2) & PROT_GROWSDOWN) != 0) {
      start = space.mappingAt(start).orElseThrow(Errno.ENOMEM::failure).start();
    }
    files.beforeProtect(start, end, a.getInt(2));
    Errno.ENOMEM.when(!space.protect(start, end, a.getInt(2) & PROTECTIONS));
    return 0;
  }

  private long remap(Arguments a) {
    long start = a.get(0);
    long end = end(start, a.get(1), Errno.EFAULT);
    Errno.EINVAL.when(start == end || a.get(2) == 0 || (a.getInt(3) & ~MREMAP_MAYMOVE) != 0);
    long size = size(a.get(2));
    Errno.EFAULT.when(!space.isMapped(start, end));
    if (start + size <= end) {
      space.unmap(start + size, end);
      return start;
    }
    Mapping old = space.mappingAt(start).orElseThrow();
    if (space.layout().isUser(start, size) && space.isFree(end, start + size)) {
      Errno.ENOMEM.when(!space.tryMap(end, start + size, old.protection(), old.origin()));
      files.beforeRemap(start, end, size).accept(start);
      return start;
    }
    Errno.ENOMEM.when((a.getInt(3) & MREMAP_MAYMOVE) == 0);
    long target = place(0, size, 0);
    Errno.ENOMEM.when(!space.tryMap(target, target + size, old.protection(), old.origin()));
    if (old.protection() != Pages.NONE) {
      process.memory.copyToZeroed(start, target, end - start);
    }
    LongConsumer moveFile = files.beforeRemap(start, end, size);
    space.unmap(start, end);
    moveFile.accept(target);
    return target;
  }

  private long advise(Arguments a) {
    requireMapped(a.get(0), a.get(1));
    if (a.getInt(2) == MADV_DONTNEED) {
      files.discard(a.get(0), a.get(0) + Pages.ceil(a.get(1)));
      for (Mapping part : space.within(a.get(0), a.get(0) + Pages.ceil(a.get(1)))) {
        if (part.charged() && !part.origin().isFile()) {
          process.memory.zero(part.start(), part.end());
        }
      }
    }
    return 0;
  }

  private long requireMapped(long start, long length) {
    Errno.ENOMEM.when(!space.isMapped(start, end(start, length, Errno.ENOMEM)));
    return 0;
  }

  private long size(long length) {
    Errno.ENOMEM.when(length < 0 || length > space.layout().userEnd());
    return Pages.ceil(length);
  }

  private long end(long start, long length, Errno ifOutside) {
    Errno.EINVAL.when(Pages.floor(start) != start);
    ifOutside.when(!space.layout().isUser(start, length));
    return start + Pages.ceil(length);
  }
}
