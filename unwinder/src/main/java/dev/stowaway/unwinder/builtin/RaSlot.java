package dev.stowaway.unwinder.builtin;

import dev.stowaway.abi.event.SlotVerdict;
import dev.stowaway.unwinder.scheme.Field;
import dev.stowaway.unwinder.scheme.Frame;
import dev.stowaway.unwinder.scheme.Port;
import dev.stowaway.unwinder.scheme.Repair;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.Set;
import java.util.function.LongPredicate;

/**
 * The proposal: a record takes the place of its frame's return address, and is found again by
 * walking up the stack. The displaced value may be an older record, so a slot heads a chain.
 */
public final class RaSlot implements Scheme {
  /** One bit for each repair, since a walk asks about several at each frame. */
  private final int repairs;

  public RaSlot(Set<Repair> repairs) {
    this.repairs = repairs.stream().mapToInt(repair -> 1 << repair.ordinal()).sum();
  }

  @Override
  public boolean uses(Repair repair) {
    return (repairs & 1 << repair.ordinal()) != 0;
  }

  @Override
  public void stash(Port port, Frame frame, long record) {
    // The slot is written last, so that a signal handler never finds a half-filled record.
    setDisplaced(port, record, frame.loadSlot());
    port.store(record, Field.SLOT, frame.slot());
    frame.storeSlot(uses(Repair.SIGNED_ADDRESSES) ? frame.sign(record) : record);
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

  @Override
  public long returnAddress(Port port, Frame frame) {
    long value = frame.loadSlot();
    while (isRecord(port, frame, value)) {
      value = displaced(port, address(port, value));
    }
    return value;
  }

  private long walk(Port port, LongPredicate wanted, boolean unlink) {
    Frame frame = port.stack();
    // After a tail call, the entry point's own return address is the catching frame's slot.
    if (!uses(Repair.OWN_RETURN_ADDRESS) && !frame.toCaller(frame.loadSlot())) {
      return 0;
    }
    SlotChain chain = new SlotChain(port, frame);
    long record;
    do {
      record = chain.search(frame.loadSlot(), wanted, unlink);
    } while (record == 0 && frame.toCaller(chain.end()));
    return record;
  }

  /** The records in the slot of a walk's current frame. */
  private final class SlotChain extends Chain {
    private final Frame frame;

    SlotChain(Port port, Frame frame) {
      super(port);
      this.frame = frame;
    }

    @Override
    long recordIn(long value) {
      return isRecord(port, frame, value) ? address(port, value) : 0;
    }

    @Override
    long displaced(long record) {
      return RaSlot.this.displaced(port, record);
    }

    @Override
    void setDisplaced(long record, long value) {
      RaSlot.this.setDisplaced(port, record, value);
    }

    @Override
    void setHead(long value) {
      // An epilogue has authenticated a popped value, so nothing else will remove the signature.
      frame.storeSlot(frame.isPopped() ? address(port, value) : value);
    }
  }

  private boolean isRecord(Port port, Frame frame, long value) {
    if (value == 0) {
      return false;
    }
    SlotVerdict verdict = classify(port, frame, address(port, value));
    port.reportSlotTest(frame, value, verdict);
    return verdict == SlotVerdict.RECORD;
  }

  private SlotVerdict classify(Port port, Frame frame, long address) {
    if (!uses(Repair.ARENA_CHECK)) {
      return port.isInSection(".text", address) ? SlotVerdict.IN_TEXT : SlotVerdict.RECORD;
    }
    if (port.isText(address)) {
      return SlotVerdict.IN_TEXT;
    }
    if (!port.isInArena(address)) {
      return SlotVerdict.OUTSIDE_ARENA;
    }
    // A popped value has left the slot that its record names, so the arena alone decides.
    boolean belongs = frame.isPopped() || port.load(address, Field.SLOT) == frame.slot();
    return belongs ? SlotVerdict.RECORD : SlotVerdict.OTHER_SLOT;
  }

  private long address(Port port, long value) {
    return uses(Repair.SIGNED_ADDRESSES) ? port.strip(value) : value;
  }

  private long displaced(Port port, long record) {
    long value = port.load(record, Field.DISPLACED);
    long shared = sharedWord(port, record, value);
    return shared == 0 ? value : port.load(shared);
  }

  private void setDisplaced(Port port, long record, long value) {
    port.store(record, Field.DISPLACED, value);
    long shared = sharedWord(port, record, value);
    if (shared != 0) {
      port.store(shared, value);
    }
  }

  /** As first proposed, a displaced return address is kept in the exception, which has one word. */
  private long sharedWord(Port port, long record, long displaced) {
    if (uses(Repair.RECORD_PER_THROW) || port.isInArena(port.strip(displaced))) {
      return 0;
    }
    return port.spareWord(port.load(record, Field.EXCEPTION));
  }
}
