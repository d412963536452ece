package dev.stowaway.unwinder.builtin;

import dev.stowaway.unwinder.scheme.Field;
import dev.stowaway.unwinder.scheme.Port;
import java.util.function.LongPredicate;

/** The records that are stashed in one word or register, each displacing the one before. */
abstract class Chain {
  final Port port;
  private long end;

  Chain(Port port) {
    this.port = port;
  }

  /** The record that a value of this chain stands for, or 0 if the chain ends with it. */
  abstract long recordIn(long value);

  abstract void setHead(long value);

  long displaced(long record) {
    return port.load(record, Field.DISPLACED);
  }

  void setDisplaced(long record, long value) {
    port.store(record, Field.DISPLACED, value);
  }

  /** The newest wanted record, or 0. */
  final long search(long head, LongPredicate wanted, boolean unlink) {
    long newer = 0;
    end = head;
    for (long record = recordIn(end); record != 0; record = recordIn(end)) {
      end = displaced(record);
      if (wanted.test(record)) {
        if (unlink && newer == 0) {
          setHead(end);
        } else if (unlink) {
          setDisplaced(newer, end);
        }
        return record;
      }
      newer = record;
    }
    return 0;
  }

  /** What the oldest record displaced, after a search that has found nothing. */
  final long end() {
    return end;
  }

  static void push(Port port, long slot, long record) {
    port.store(record, Field.DISPLACED, port.load(slot));
    port.store(record, Field.SLOT, slot);
    port.store(slot, record);
  }

  /** Searches a word. The chain ends at a value that is no record of that word. */
  static long search(Port port, long slot, LongPredicate wanted, boolean unlink) {
    return new Chain(port) {
      @Override
      long recordIn(long value) {
        long record = port.strip(value);
        return port.isInArena(record) && port.load(record, Field.SLOT) == slot ? record : 0;
      }

      @Override
      void setHead(long value) {
        port.store(slot, value);
      }
    }.search(port.load(slot), wanted, unlink);
  }

  /** Searches a register, which no record names, so that the arena alone decides. */
  static long searchRegister(Port port, int register, LongPredicate wanted, boolean unlink) {
    return new Chain(port) {
      @Override
      long recordIn(long value) {
        return port.isInArena(port.strip(value)) ? port.strip(value) : 0;
      }

      @Override
      void setHead(long value) {
        port.storeRegister(register, value);
      }
    }.search(port.loadRegister(register), wanted, unlink);
  }
}
