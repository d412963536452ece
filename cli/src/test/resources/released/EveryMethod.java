import dev.stowaway.abi.isa.Isa;
import dev.stowaway.unwinder.scheme.Field;
import dev.stowaway.unwinder.scheme.Frame;
import dev.stowaway.unwinder.scheme.Port;
import dev.stowaway.unwinder.scheme.Repair;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.function.LongPredicate;

/** A list for each thread, in a scheme that has every method. */
public class EveryMethod implements Scheme {
  @Override
  public boolean supports(Isa isa) {
    return isa != Isa.X86_64;
  }

  @Override
  public boolean uses(Repair repair) {
    return repair.isDefault() && repair != Repair.IDLE_SHORTCUT;
  }

  @Override
  public void startThread(Port port) {
    port.store(port.thread().storage(), 0);
  }

  @Override
  public long returnAddress(Port port, Frame frame) {
    return frame.loadSlot();
  }

  @Override
  public void stash(Port port, Frame frame, long record) {
    long head = port.thread().storage();
    port.store(record, Field.SLOT, head);
    long older;
    do {
      older = port.load(head);
      port.store(record, Field.DISPLACED, older);
    } while (!port.compareAndSwap(head, older, record));
  }

  @Override
  public long find(Port port, LongPredicate wanted) {
    return port.load(linkTo(port, wanted));
  }

  @Override
  public long restore(Port port, LongPredicate wanted) {
    long link = linkTo(port, wanted);
    long record = port.load(link);
    if (record != 0) {
      port.store(link, port.load(record, Field.DISPLACED));
    }
    return record;
  }

  private static long linkTo(Port port, LongPredicate wanted) {
    long link = port.thread().storage();
    while (port.load(link) != 0 && !wanted.test(port.load(link))) {
      link = port.load(link) + (long) Field.DISPLACED.ordinal() * port.wordSize();
    }
    return link;
  }
}
