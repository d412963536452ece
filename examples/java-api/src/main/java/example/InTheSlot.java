package example;

import dev.stowaway.unwinder.scheme.Field;
import dev.stowaway.unwinder.scheme.Frame;
import dev.stowaway.unwinder.scheme.Port;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.function.LongPredicate;

/** The core of ra-slot: a record takes the place of a return address. It signs no pointers. */
public final class InTheSlot implements Scheme {
  @Override
  public void stash(Port port, Frame frame, long record) {
    port.store(record, Field.DISPLACED, frame.loadSlot());
    port.store(record, Field.SLOT, frame.slot());
    frame.storeSlot(record);
  }

  @Override
  public long returnAddress(Port port, Frame frame) {
    long value = frame.loadSlot();
    while (port.isInArena(value)) {
      value = port.load(value, Field.DISPLACED);
    }
    return value;
  }

  @Override
  public long find(Port port, LongPredicate wanted) {
    return walk(port, wanted, false);
  }

  @Override
  public long restore(Port port, LongPredicate wanted) {
    return walk(port, wanted, true);
  }

  private static long walk(Port port, LongPredicate wanted, boolean unlink) {
    Frame frame = port.stack();
    long value;
    do {
      long newer = 0;
      for (value = frame.loadSlot(); port.isInArena(value); ) {
        long record = value;
        value = port.load(record, Field.DISPLACED);
        if (wanted.test(record)) {
          if (unlink && newer == 0) {
            frame.storeSlot(value);
          } else if (unlink) {
            port.store(newer, Field.DISPLACED, value);
          }
          return record;
        }
        newer = record;
      }
    } while (frame.toCaller(value));
    return 0;
  }
}
