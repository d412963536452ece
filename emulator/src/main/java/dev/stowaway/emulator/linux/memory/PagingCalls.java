package dev.stowaway.emulator.linux.memory;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.file.FileMappings;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.memory.Mapping;
import dev.stowaway.emulator.memory.Pages;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The calls on how mapped pages are kept. Nothing is ever paged out, so all count as locked. */
record PagingCalls(GuestProcess process, FileMappings files, GuardPages guards)
    implements SystemCall.Group {
  private static final int MADV_DONTNEED = 4;
  private static final int MADV_FREE = 8;
  private static final int MADV_REMOVE = 9;
  private static final int MADV_WIPEONFORK = 18;
  private static final int MADV_POPULATE_READ = 22;
  private static final int MADV_POPULATE_WRITE = 23;
  private static final int MADV_DONTNEED_LOCKED = 24;
  private static final int MADV_GUARD_INSTALL = 102;
  private static final int MADV_GUARD_REMOVE = 103;

  /** Advice on reading ahead, forks, merging, huge pages, core dumps and reclaiming. */
  private static final Set<Integer> UNOBSERVABLE_ADVICE =
      Set.of(0, 1, 2, 3, 10, 11, 12, 13, 14, 15, 16, 17, 19, 20, 21);

  private static final int MS_ASYNC_AND_SYNC = 5;
  private static final int MS_INVALIDATE = 2;
  private static final int MLOCK_ONFAULT = 1;
  private static final int MCL_CURRENT_AND_FUTURE = 3;
  private static final int MCL_ONFAULT = 4;

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "madvise" -> this::advise;
      case "msync" -> this::sync;
      case "mincore" -> this::residence;
      case "mlock", "munlock" -> this::lock;
      case "mlock2" ->
          a -> {
            a.flags(2, MLOCK_ONFAULT);
            return lock(a);
          };
      case "mlockall" ->
          a -> {
            int flags = a.flags(0, MCL_CURRENT_AND_FUTURE | MCL_ONFAULT);
            return (flags & MCL_CURRENT_AND_FUTURE) == 0 ? Errno.EINVAL.result() : 0;
          };
      case "munlockall" -> a -> 0;
      default -> null;
    };
  }

  private PageRange range(Arguments a) {
    return PageRange.mapped(process.space, a.get(0), a.get(1));
  }

  private long advise(Arguments a) {
    PageRange range = range(a);
    List<Mapping> parts = process.space.within(range.start(), range.end());
    switch (a.getInt(2)) {
      case MADV_DONTNEED, MADV_DONTNEED_LOCKED -> discard(range, parts);
      // A freed page may keep its contents, and no guest forks.
      case MADV_FREE, MADV_WIPEONFORK ->
          Errno.EINVAL.when(!parts.stream().allMatch(PagingCalls::isPrivateAnonymous));
      case MADV_REMOVE -> {
        Errno.EINVAL.when(parts.stream().anyMatch(PagingCalls::isPrivateAnonymous));
        process.lacks(parts.stream().anyMatch(part -> part.origin().isFile()), Errno.EOPNOTSUPP);
        process.memory.zero(range.start(), range.end());
      }
      case MADV_POPULATE_READ -> requireAccess(parts, Pages.READ);
      case MADV_POPULATE_WRITE -> requireAccess(parts, Pages.WRITE);
      case MADV_GUARD_INSTALL -> {
        process.lacks(!parts.stream().allMatch(PagingCalls::isPrivateAnonymous), Errno.EINVAL);
        guards.install(range);
        discard(range, parts);
      }
      case MADV_GUARD_REMOVE -> guards.remove(range);
      default -> process.lacks(!UNOBSERVABLE_ADVICE.contains(a.getInt(2)), Errno.EINVAL);
    }
    return 0;
  }

  private static boolean isPrivateAnonymous(Mapping part) {
    return !part.origin().isFile() && !part.origin().name().equals(MemoryCalls.SHARED_ANONYMOUS);
  }

  private static void requireAccess(List<Mapping> parts, int protection) {
    Errno.EINVAL.when(parts.stream().anyMatch(part -> (part.protection() & protection) == 0));
  }

  private void discard(PageRange range, List<Mapping> parts) {
    files.discard(range.start(), range.end());
    for (Mapping part : parts) {
      if (part.charged() && isPrivateAnonymous(part)) {
        process.memory.zero(part.start(), part.end());
      }
    }
  }

  private long sync(Arguments a) {
    int flags = a.flags(2, MS_ASYNC_AND_SYNC | MS_INVALIDATE);
    Errno.EINVAL.when((flags & MS_ASYNC_AND_SYNC) == MS_ASYNC_AND_SYNC);
    PageRange range = range(a);
    files.store(range.start(), range.end());
    return 0;
  }

  /** A page of zeros cannot be told from one that was never touched, and counts as absent. */
  private long residence(Arguments a) {
    PageRange range = range(a);
    long entry = a.get(2);
    for (Mapping part : process.space.within(range.start(), range.end())) {
      for (long page = part.start(); page < part.end(); page += Pages.SIZE) {
        boolean resident =
            part.charged() && (part.origin().isFile() || !process.memory.isZeroPage(page));
        process.memory.write(entry++, 1, resident ? 1 : 0);
      }
    }
    return 0;
  }

  private long lock(Arguments a) {
    long start = Pages.floor(a.get(0));
    PageRange.mapped(process.space, start, a.get(0) - start + a.get(1));
    return 0;
  }
}
