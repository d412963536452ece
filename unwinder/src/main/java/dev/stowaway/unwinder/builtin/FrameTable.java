package dev.stowaway.unwinder.builtin;

import dev.stowaway.unwinder.scheme.Frame;
import dev.stowaway.unwinder.scheme.Port;
import dev.stowaway.unwinder.scheme.Repair;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;

/**
 * Keeps each frame's records in a process-wide table, and finds them by the same walk as {@link
 * RaSlot}. It never writes to the stack, so nothing tells it when a frame is gone.
 */
public final class FrameTable implements Scheme {
  private final Set<Repair> repairs;
  private final Function<Port, FrameEntries> table;

  FrameTable(Set<Repair> repairs) {
    this(repairs, FrameEntries::of);
  }

  private FrameTable(Set<Repair> repairs, Function<Port, FrameEntries> table) {
    this.repairs = repairs;
    this.table = table;
  }

  /** The worst case, for a search of schedules: a small table in which all frames collide. */
  public static FrameTable colliding(Set<Repair> repairs, int capacity) {
    return new FrameTable(repairs, port -> new FrameEntries(port, capacity, 0));
  }

  @Override
  public boolean uses(Repair repair) {
    return repairs.contains(repair);
  }

  @Override
  public void stash(Port port, Frame frame, long record) {
    FrameEntries entries = table.apply(port);
    long tag = tag(port, frame.loadSlot());
    long entry = entries.find(key(frame), tag);
    if (entry == 0) {
      entries.add(key(frame), tag, record);
    } else {
      Chain.push(port, entry, record);
    }
  }

  @Override
  public long find(Port port, LongPredicate wanted) {
    boolean idle = uses(Repair.IDLE_SHORTCUT) && port.liveRecords() == 0;
    return idle ? 0 : walk(port, wanted, false);
  }

  @Override
  public long restore(Port port, LongPredicate wanted) {
    return walk(port, wanted, true);
  }

  private long walk(Port port, LongPredicate wanted, boolean unlink) {
    FrameEntries entries = table.apply(port);
    Frame frame = port.stack();
    long record;
    long returnAddress;
    do {
      returnAddress = frame.loadSlot();
      long entry = entries.find(key(frame), tag(port, returnAddress));
      record =
          entry == 0 ? 0 : new EntryChain(entries, entry).search(port.load(entry), wanted, unlink);
    } while (record == 0 && frame.toCaller(returnAddress));
    return record;
  }

  /** After an ARM epilogue a frame has no slot, but a function that it jumps to has its CFA. */
  private long key(Frame frame) {
    return uses(Repair.CFA_KEY) ? frame.cfa() : frame.slot();
  }

  /** Tells a frame from one that had its place before a longjmp, unless one call made both. */
  private long tag(Port port, long returnAddress) {
    return uses(Repair.CHECK_CALLER) ? port.strip(returnAddress) : 0;
  }

  /** The records of one frame. The last one takes the entry with it. */
  private static final class EntryChain extends Chain {
    private final FrameEntries entries;
    private final long entry;

    EntryChain(FrameEntries entries, long entry) {
      super(entries.port());
      this.entries = entries;
      this.entry = entry;
    }

    @Override
    long recordIn(long value) {
      return value;
    }

    @Override
    void setHead(long value) {
      if (value == 0) {
        entries.remove(entry);
      } else {
        port.store(entry, value);
      }
    }
  }
}
