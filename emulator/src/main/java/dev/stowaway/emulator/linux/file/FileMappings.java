package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.vfs.RegularFile;
import dev.stowaway.emulator.memory.Mapping;
import dev.stowaway.emulator.memory.Pages;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.LongConsumer;

/**
 * Maps files into memory, by copying them. A shared mapping is kept in step with its file: it is
 * stored before the file is read or the pages go, and loaded again after the file is written.
 */
public final class FileMappings {
  private static final int PIECE = 1 << 20;

  /**
   * What a descriptor maps.
   *
   * @param mayWrite false if the pages must never become writable
   * @param stores whether the file gets what is written to the pages
   */
  private record Source(SeekableFile file, boolean shared, boolean mayWrite, boolean stores) {}

  /** Pages that show a file from an offset on. */
  private record View(Source source, long start, long end, long offset) {
    View between(long from, long to) {
      return new View(source, from, to, offset + from - start);
    }

    long endOffset() {
      return offset + end - start;
    }

    boolean shows(RegularFile file) {
      return source.shared && source.file instanceof GrantedFile open && open.file == file;
    }
  }

  /** A mapping that has been checked, and waits for its address. */
  public interface Request {
    void mapAt(long start);
  }

  private final GuestProcess process;
  private final Descriptors descriptors;
  private final List<View> views = new ArrayList<>();

  FileMappings(GuestProcess process, Descriptors descriptors) {
    this.process = process;
    this.descriptors = descriptors;
    process.space.beforeUnmap(range -> remove(range.start(), range.end()));
  }

  /** Checks a request to map a descriptor. Empty if that gives anonymous memory. */
  public Optional<Request> request(
      int descriptor, long offset, long size, int protection, boolean shared) {
    Descriptors.Description description = descriptors.usable(descriptor);
    int mode = description.flags & Descriptors.O_ACCMODE;
    boolean mayWrite = !shared || mode == Descriptors.O_RDWR;
    Errno.EACCES.when(
        mode == Descriptors.O_WRONLY || (!mayWrite && (protection & Pages.WRITE) != 0));
    if (description.file instanceof DeviceFile device
        && device.device().path().equals(DeviceFile.ZERO)) {
      return Optional.empty();
    }
    if (!(description.file instanceof SeekableFile file)) {
      throw Errno.ENODEV.failure();
    }
    Errno.EOVERFLOW.when(offset < 0 || offset + size < 0);
    Source source = new Source(file, shared, mayWrite, shared && mayWrite);
    return Optional.of(
        start -> {
          // Only accessible pages can be filled.
          int first = protection | Pages.READ;
          Mapping.Origin origin = Mapping.Origin.file(file.guestPath());
          Errno.ENOMEM.when(!process.space.tryMap(start, start + size, first, origin));
          add(new View(source, start, start + size, offset), true);
          if (protection == Pages.NONE) {
            process.space.protect(start, start + size, protection);
          } else if ((protection & Pages.EXECUTE) != 0) {
            file.mappedAsCode(process.objects, start, offset);
          }
        });
  }

  /** Must be called before pages get a new protection. */
  public void beforeProtect(long start, long end, int protection) {
    for (View part : within(start, end)) {
      Errno.EACCES.when(!part.source.mayWrite && (protection & Pages.WRITE) != 0);
    }
  }

  /** Writes shared pages to their files, as {@code msync} does. */
  public void store(long start, long end) {
    within(start, end).forEach(this::store);
  }

  /** Gives private pages their file's contents again, as MADV_DONTNEED does. */
  public void discard(long start, long end) {
    within(start, end).stream().filter(part -> !part.source.shared).forEach(this::reload);
  }

  /**
   * Call this before {@code mremap} moves or grows the pages from {@code start} to {@code end}. The
   * result takes their new address, once the old pages are gone.
   */
  public LongConsumer beforeRemap(long start, long end, long newSize) {
    List<View> parts = within(start, end);
    if (parts.isEmpty()) {
      return target -> {};
    }
    View old = parts.get(0);
    retain(old, true);
    return target -> {
      View moved = new View(old.source, target, target + newSize, old.offset);
      long kept = target + Math.min(end - start, newSize);
      if (target != start) {
        add(moved.between(target, kept), false);
      }
      if (kept < moved.end) {
        add(moved.between(kept, moved.end), true);
      }
      retain(old, false);
    };
  }

  void storeAll() {
    views.forEach(this::store);
  }

  /** Stores the shared pages that show a range of a file. */
  void store(RegularFile file, long from, long to) {
    showing(file, from, to).forEach(this::store);
  }

  /** Loads the shared pages that show a range of a file. */
  void load(RegularFile file, long from, long to) {
    showing(file, from, to).forEach(this::reload);
  }

  private void add(View view, boolean fills) {
    if (view.source.shared && view.source.file instanceof GrantedFile open) {
      for (View other : showing(open.file, view.offset, view.endOffset())) {
        if (view.source.stores || other.source.stores) {
          throw RunEnded.unsupported(
              "the program maps a part of %s twice with MAP_SHARED, and the two cannot be kept alike; map it once, or open it read-only"
                  .formatted(open.guestPath()));
        }
      }
    }
    if (fills) {
      fill(view, view.source.file::slice);
    }
    retain(view, true);
    views.add(view);
  }

  private void remove(long start, long end) {
    store(start, end);
    for (View view : List.copyOf(views)) {
      if (view.start < end && start < view.end) {
        views.remove(view);
        for (View rest : List.of(view.between(view.start, start), view.between(end, view.end))) {
          if (rest.start < rest.end) {
            retain(rest, true);
            views.add(rest);
          }
        }
        retain(view, false);
      }
    }
  }

  /** A mapping keeps its file open after the descriptor is closed. */
  private static void retain(View view, boolean more) {
    if (view.source.file instanceof GrantedFile open) {
      if (more) {
        open.file.acquire(false, false);
      } else {
        open.file.release();
      }
    }
  }

  private void store(View part) {
    if (part.source.stores && part.source.file instanceof GrantedFile open) {
      for (long at = part.offset; at < Math.min(part.endOffset(), open.size()); at += PIECE) {
        ByteBuffer old = open.file.read(at, (int) Math.min(PIECE, part.endOffset() - at));
        ByteBuffer now =
            ByteBuffer.wrap(process.memory.dump(part.start + at - part.offset, old.limit()));
        if (!now.equals(old)) {
          open.file.write(at, now);
        }
      }
    }
  }

  private void reload(View part) {
    process.memory.zero(part.start, part.end);
    if (part.source.shared && part.source.file instanceof GrantedFile open) {
      fill(part, open.file::read);
    } else {
      fill(part, part.source.file::slice);
    }
  }

  private void fill(View part, BiFunction<Long, Integer, ByteBuffer> contents) {
    long end = Math.min(part.endOffset(), part.source.file.size());
    for (long at = part.offset; at < end; at += PIECE) {
      process.memory.load(
          part.start + at - part.offset, contents.apply(at, (int) Math.min(PIECE, end - at)));
    }
  }

  private List<View> within(long start, long end) {
    if (views.isEmpty()) {
      return List.of();
    }
    return views.stream()
        .filter(view -> view.start < end && start < view.end)
        .map(view -> view.between(Math.max(start, view.start), Math.min(end, view.end)))
        .sorted(Comparator.comparingLong(View::start))
        .toList();
  }

  private List<View> showing(RegularFile file, long from, long to) {
    return views.stream()
        .filter(view -> view.shows(file) && view.offset < to && from < view.endOffset())
        .map(
            view ->
                view.between(
                    view.start + Math.max(from, view.offset) - view.offset,
                    view.start + (Math.min(to, view.endOffset()) - view.offset)))
        .toList();
  }
}
