package dev.stowaway.emulator.linux.memory;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.file.FileMappings;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.memory.AddressLayout;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.Mapping;
import dev.stowaway.emulator.memory.Mapping.Origin;
import dev.stowaway.emulator.memory.Pages;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The system calls for the heap and memory mappings. */
public final class MemoryCalls implements SystemCall.Group {
  /** What Linux calls a shared anonymous mapping. */
  static final String SHARED_ANONYMOUS = "/dev/zero (deleted)";

  private static final int MAP_PRIVATE = 2;
  private static final int MAP_SHARED_VALIDATE = 3;
  private static final int MAP_TYPE = 0xf;
  private static final int MAP_FIXED = 0x10;
  private static final int MAP_ANONYMOUS = 0x20;
  private static final int MAP_32BIT = 0x40;
  private static final int MAP_GROWSDOWN = 0x100;
  private static final int MAP_NORESERVE = 0x4000;
  private static final int MAP_HUGETLB = 0x4_0000;
  private static final int MAP_FIXED_NOREPLACE = 0x10_0000;

  /** What MAP_SHARED_VALIDATE accepts. The other types of mapping pass over an unknown flag. */
  private static final int LEGACY_MAP_MASK = 0x0407_f973;

  /** MAP_32BIT uses the second GiB. */
  private static final PageRange LOW_ADDRESSES = new PageRange(1L << 30, 1L << 31);

  private static final int PROTECTIONS = Pages.DATA | Pages.EXECUTE;
  private static final int PROT_SEM = 8;
  private static final int PROT_GROWSDOWN = 0x100_0000;
  private static final int MREMAP_MAYMOVE = 1;
  private static final int MREMAP_FIXED = 2;

  private final GuestProcess process;
  private final AddressSpace space;
  private final FileMappings files;
  private final GuardPages guards;
  private final Origin heap = Origin.anonymous("[heap]");
  private final long heapStart;
  private long heapEnd;

  public MemoryCalls(GuestProcess process, FileMappings files, long heapStart) {
    this.process = process;
    this.space = process.space;
    this.files = files;
    this.guards = new GuardPages(space);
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
      default -> new PagingCalls(process, files, guards).find(name);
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
    checkMapFlags(flags);
    Errno.EINVAL.when(a.get(1) == 0 || Pages.floor(offset) != offset);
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
      Origin origin = Origin.anonymous(shared ? SHARED_ANONYMOUS : "");
      allocate(start, start + size, protection, origin, (flags & MAP_NORESERVE) != 0);
    }
    return start;
  }

  private void checkMapFlags(int flags) {
    int type = flags & MAP_TYPE;
    Errno.EINVAL.when(type == 0 || type > MAP_SHARED_VALIDATE);
    if (type == MAP_SHARED_VALIDATE) {
      Errno.EINVAL.when((flags & MAP_ANONYMOUS) != 0);
      Errno.EOPNOTSUPP.when((flags & ~LEGACY_MAP_MASK) != 0);
    }
    process.lacks((flags & MAP_GROWSDOWN) != 0, Errno.EINVAL);
    process.lacks((flags & MAP_HUGETLB) != 0, Errno.ENOMEM);
  }

  private void allocate(long start, long end, int protection, Origin origin, boolean onFirstUse) {
    boolean done =
        (onFirstUse && protection == Pages.DATA)
            ? space.tryReserve(start, end, origin)
            : space.tryMap(start, end, protection, origin);
    Errno.ENOMEM.when(!done);
  }

  private long place(long hint, long size, int flags) {
    if ((flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) != 0) {
      long end = PageRange.of(space, hint, size, Errno.ENOMEM).end();
      Errno.EEXIST.when((flags & MAP_FIXED_NOREPLACE) != 0 && !space.isFree(hint, end));
      return hint;
    }
    boolean low = (flags & MAP_32BIT) != 0 && process.cpu.isa() == Isa.X86_64;
    long start = Pages.floor(hint);
    if (space.layout().isUser(start, size)
        && space.isFree(start, start + size)
        && (!low || start + size <= LOW_ADDRESSES.end())) {
      return start;
    }
    return low ? placeLow(size) : space.findFree(size).orElseThrow(Errno.ENOMEM::failure);
  }

  private long placeLow(long size) {
    long start = LOW_ADDRESSES.start();
    for (Mapping taken : space.within(LOW_ADDRESSES.start(), LOW_ADDRESSES.end())) {
      start = taken.start() < start + size ? taken.end() : start;
    }
    Errno.ENOMEM.when(start + size > LOW_ADDRESSES.end());
    return start;
  }

  private long unmap(Arguments a) {
    Errno.EINVAL.when(a.get(1) <= 0);
    long start = a.get(0);
    // Unlike the other calls, this one accepts the addresses at which nothing can be mapped.
    Errno.EINVAL.when(
        start < 0 || Pages.floor(start) != start || a.get(1) > space.layout().userEnd() - start);
    space.unmap(start, start + Pages.ceil(a.get(1)));
    return 0;
  }

  private long protect(Arguments a) {
    int flags = a.flags(2, PROTECTIONS | PROT_SEM | PROT_GROWSDOWN);
    PageRange range = PageRange.mapped(space, a.get(0), a.get(1));
    if ((flags & PROT_GROWSDOWN) != 0) {
      Mapping stack = space.mappingAt(range.start()).orElseThrow(Errno.ENOMEM::failure);
      Errno.EINVAL.when(!stack.origin().name().equals(AddressLayout.STACK_NAME));
      range = new PageRange(stack.start(), range.end());
    }
    files.beforeProtect(range.start(), range.end(), flags);
    Errno.ENOMEM.when(!space.protect(range.start(), range.end(), flags & PROTECTIONS));
    guards.afterProtect(range, flags & PROTECTIONS);
    return 0;
  }

  private long remap(Arguments a) {
    int flags = a.getInt(3);
    PageRange old = PageRange.of(space, a.get(0), a.get(1), Errno.EFAULT);
    process.lacks((flags & ~(MREMAP_MAYMOVE | MREMAP_FIXED)) != 0 || old.size() == 0, Errno.EINVAL);
    Errno.EINVAL.when(a.get(2) == 0 || flags == MREMAP_FIXED);
    long size = size(a.get(2));
    Errno.EFAULT.when(!space.isMapped(old.start(), old.end()));
    if ((flags & MREMAP_FIXED) != 0) {
      PageRange target = PageRange.of(space, a.get(4), size, Errno.EINVAL);
      Errno.EINVAL.when(target.start() < old.end() && old.start() < target.end());
      return move(old, target);
    }
    long end = old.start() + size;
    if (end <= old.end()) {
      space.unmap(end, old.end());
    } else if (space.layout().isUser(old.start(), size) && space.isFree(old.end(), end)) {
      allocateLike(old, new PageRange(old.end(), end));
      files.beforeRemap(old.start(), old.end(), size).accept(old.start());
    } else {
      Errno.ENOMEM.when(flags == 0);
      long target = place(0, size, 0);
      return move(old, new PageRange(target, target + size));
    }
    return old.start();
  }

  /** Maps pages that continue or replace others, which must all be of one kind. */
  private void allocateLike(PageRange old, PageRange range) {
    process.lacks(guards.anyIn(old), Errno.EINVAL);
    List<Mapping> parts = space.within(old.start(), old.end());
    Mapping first = parts.get(0);
    for (Mapping part : parts) {
      Errno.EFAULT.when(
          part.protection() != first.protection()
              || !part.origin().name().equals(first.origin().name()));
    }
    boolean reserved = parts.stream().anyMatch(part -> !part.charged());
    allocate(range.start(), range.end(), first.protection(), first.origin(), reserved);
  }

  private long move(PageRange old, PageRange target) {
    allocateLike(old, target);
    long keptEnd = old.start() + Math.min(old.size(), target.size());
    for (Mapping part : space.within(old.start(), keptEnd)) {
      if (part.charged()) {
        long start = target.start() + part.start() - old.start();
        // Pages that hold data must be charged, even if they are inaccessible.
        if (!space.protect(start, start + part.size(), part.protection() | Pages.READ)) {
          space.unmap(target.start(), target.end());
          throw Errno.ENOMEM.failure();
        }
        process.memory.copyToZeroed(part.start(), start, part.size());
        space.protect(start, start + part.size(), part.protection());
      }
    }
    LongConsumer moveFile = files.beforeRemap(old.start(), old.end(), target.size());
    space.unmap(old.start(), old.end());
    moveFile.accept(target.start());
    return target.start();
  }

  private long size(long length) {
    Errno.ENOMEM.when(length < 0 || length > space.layout().userEnd());
    return Pages.ceil(length);
  }
}
