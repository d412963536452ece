package dev.stowaway.simulator.interrupt;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.BreakerEvent;
import dev.stowaway.abi.event.BreakerEvent.MaskLevel;
import dev.stowaway.abi.event.BreakerEvent.PollPoint;
import dev.stowaway.abi.event.BreakerEvent.WorkKind;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.guest.FunctionEntry;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.emulator.breaker.Breakers;
import dev.stowaway.emulator.breaker.Work;
import dev.stowaway.emulator.linux.BreakerWaits;
import java.util.Optional;
import java.util.function.LongSupplier;

/** Serves {@code stowaway_request}, the function through which the header calls the simulator. */
final class Requests {
  static final String SYMBOL = "stowaway_request";

  /** The header's frames and the signal frame, between a request and a waiting wrapper. */
  private static final int HANDLER_DEPTH = 8;

  /** In the order of the header's {@code Request}. Binaries hold the numbers, so only append. */
  private enum Request {
    THIS_THREAD,
    POLL,
    CLAIM,
    RAISE_MASK,
    SET_MASK,
    INTERRUPT,
    YIELD,
    POST,
    COLLECT,
    HANDLE_SIGNAL,
    SET_TRACING,
    TRACING,
    ALLOCATE,
    ABANDON_WAIT
  }

  private final Guest guest;
  private final FunctionEntry entry;
  private final Breakers breakers;
  private final BreakerWaits waits;
  private final Polls polls;
  private final LibraryPolls library;
  private final EventSink events;
  private final LongSupplier site;

  Requests(
      Guest guest,
      Breakers breakers,
      BreakerWaits waits,
      Polls polls,
      LibraryPolls library,
      EventSink events,
      LongSupplier site) {
    this.guest = guest;
    this.entry = new FunctionEntry(guest);
    this.breakers = breakers;
    this.waits = waits;
    this.polls = polls;
    this.library = library;
    this.events = events;
    this.site = site;
  }

  void serve() {
    Request request = decode(Request.values(), entry.argument(0));
    long first = entry.argument(1);
    long second = entry.argument(2);
    if (request == Request.ALLOCATE) {
      library.allocate(first, second, entry.argument(3));
    } else {
      entry.returnValue(answer(request, first, second));
    }
  }

  private long answer(Request request, long first, long second) {
    return switch (request) {
      case THIS_THREAD -> guest.threadId();
      case POLL -> word(polls.test(decode(PollPoint.values(), first)));
      case CLAIM -> word(claim(decode(PollPoint.values(), first), second));
      case RAISE_MASK -> raiseMask(decode(MaskLevel.values(), first));
      case SET_MASK -> setMask(decode(MaskLevel.values(), first));
      case INTERRUPT -> word(breakers.postTo((int) first, WorkKind.INTERRUPT, callback(second)));
      case YIELD -> word(breakers.postTo((int) first, WorkKind.YIELD, Work.Callback.NONE));
      case POST -> word(breakers.post(WorkKind.PENDING_CALL, callback(second)));
      case COLLECT -> word(breakers.post(WorkKind.COLLECTION, callback(second)));
      case HANDLE_SIGNAL -> word(waits.handleSignal((int) first, callback(second)));
      case SET_TRACING -> {
        breakers.setTracing(first != 0);
        yield 0;
      }
      case TRACING -> word(breakers.current().isTracing());
      case ABANDON_WAIT -> {
        waits.abandonWait();
        yield library.wrapperEnd(HANDLER_DEPTH);
      }
      case ALLOCATE -> throw new IllegalArgumentException("this request does not return");
    };
  }

  /** Fills in the header's {@code Job}. The callback runs with all others held off. */
  private boolean claim(PollPoint point, long job) {
    Optional<Work> work = polls.claim(point);
    if (work.isPresent()) {
      Work.Callback callback = work.get().callback();
      long mask = setMask(MaskLevel.CALLBACKS);
      long[] words = {callback.function(), callback.argument(), word(callback.raising()), mask};
      for (int i = 0; i < words.length; i++) {
        guest.memory().write(field(job, i), guest.isa().wordSize(), words[i]);
      }
    }
    return work.isPresent();
  }

  private long raiseMask(MaskLevel level) {
    MaskLevel now = breakers.current().mask();
    return setMask(level.compareTo(now) > 0 ? level : now);
  }

  /** Returns the previous level. */
  private long setMask(MaskLevel level) {
    MaskLevel before = breakers.current().mask();
    if (level != before) {
      if (events.listening()) {
        events.accept(new BreakerEvent.MaskChanged(level, site.getAsLong()));
      }
      waits.setMask(level);
    }
    return before.ordinal();
  }

  private Work.Callback callback(long job) {
    int size = guest.isa().wordSize();
    return new Work.Callback(
        guest.memory().read(field(job, 0), size),
        guest.memory().read(field(job, 1), size),
        guest.memory().read(field(job, 2), size) != 0);
  }

  private long field(long job, int index) {
    return job + (long) index * guest.isa().wordSize();
  }

  private static long word(boolean value) {
    return value ? 1 : 0;
  }

  private static <T> T decode(T[] values, long number) {
    if (number < 0 || number >= values.length) {
      throw new StowawayException(
          "the program passed the unknown code %d to %s; compile it with the stowaway.h that 'stowaway header' prints"
              .formatted(number, SYMBOL));
    }
    return values[(int) number];
  }
}
