package dev.stowaway.emulator.linux.file;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.Wait;
import dev.stowaway.emulator.linux.signal.Signals;
import dev.stowaway.emulator.linux.time.Clocks;
import dev.stowaway.emulator.linux.time.Timespec;
import dev.stowaway.emulator.linux.vfs.Node;
import dev.stowaway.emulator.memory.Pages;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The system calls of {@code epoll}, {@code eventfd} and {@code timerfd}. */
public record EventCalls(GuestProcess process, Descriptors descriptors, Signals signals)
    implements SystemCall.Group {
  private static final int OPEN_FLAGS = Descriptors.O_CLOEXEC | Descriptors.O_NONBLOCK;
  private static final int EFD_SEMAPHORE = 1;
  private static final int TFD_TIMER_ABSTIME = 1;

  /** No guest can set the clock, so this cancels nothing. */
  private static final int TFD_TIMER_CANCEL_ON_SET = 2;

  private static final int EPOLL_CTL_ADD = 1;
  private static final int EPOLL_CTL_DEL = 2;
  private static final int EPOLL_CTL_MOD = 3;

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "eventfd" -> a -> openCounter(a.getInt(0), 0);
      case "eventfd2" -> a -> openCounter(a.getInt(0), a.getInt(1));
      case "timerfd_create" -> a -> openTimer(a.getInt(0), a.flags(1, OPEN_FLAGS));
      case "timerfd_settime" -> this::setTimer;
      case "timerfd_gettime" -> this::getTimer;
      case "epoll_create" -> a -> a.getInt(0) > 0 ? openEpoll(0) : Errno.EINVAL.result();
      case "epoll_create1" -> a -> openEpoll(a.flags(0, Descriptors.O_CLOEXEC));
      case "epoll_ctl" -> this::control;
      case "epoll_wait" -> a -> await(a, Timespec.deadlineAfterMillis(process, a.getInt(3)), 0);
      case "epoll_pwait" ->
          a -> await(a, Timespec.deadlineAfterMillis(process, a.getInt(3)), a.get(4));
      case "epoll_pwait2" -> a -> await(a, Timespec.deadlineAfter(process, a.get(3)), a.get(4));
      default -> null;
    };
  }

  private long openCounter(int initial, int flags) {
    Errno.EINVAL.when((flags & ~(OPEN_FLAGS | EFD_SEMAPHORE)) != 0);
    var file = new EventFile(Integer.toUnsignedLong(initial), (flags & EFD_SEMAPHORE) != 0);
    return descriptors.open(file, Descriptors.O_RDWR | (flags & OPEN_FLAGS));
  }

  private long openTimer(int clock, int flags) {
    return descriptors.open(
        new TimerFile(process.clock, Clocks.timerOrigin(clock)), Descriptors.O_RDWR | flags);
  }

  private long openEpoll(int flags) {
    return descriptors.open(new Epoll(), Descriptors.O_RDWR | flags);
  }

  private <T> T file(Arguments a, Class<T> kind) {
    OpenFile file = descriptors.file(a.getInt(0));
    Errno.EINVAL.when(!kind.isInstance(file));
    return kind.cast(file);
  }

  private long getTimer(Arguments a) {
    return file(a, TimerFile.class).setting().write(process, a.get(1), 1);
  }

  private long setTimer(Arguments a) {
    int flags = a.flags(1, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET);
    var setting = Timespec.Setting.read(process, a.get(2), 1);
    TimerFile timer = file(a, TimerFile.class);
    Timespec.Setting old = timer.setting();
    timer.set(setting, (flags & TFD_TIMER_ABSTIME) != 0);
    return a.get(3) == 0 ? 0 : old.write(process, a.get(3), 1);
  }

  private long control(Arguments a) {
    var target = new Epoll.Target(a.getInt(2), descriptors.get(a.getInt(2)));
    Epoll epoll = file(a, Epoll.class);
    // Files, folders and our devices are always ready, and Linux refuses to watch them.
    Errno.EPERM.when((target.file().status().mode() & Node.S_IFMT) != OpenFile.S_IFIFO);
    Errno.EINVAL.when(target.file() == epoll);
    switch (a.getInt(1)) {
      case EPOLL_CTL_ADD -> epoll.add(target, readEvent(a.get(3)));
      case EPOLL_CTL_MOD -> epoll.modify(target, readEvent(a.get(3)));
      case EPOLL_CTL_DEL -> epoll.delete(target);
      default -> throw Errno.EINVAL.failure();
    }
    return 0;
  }

  private long await(Arguments a, long deadline, long mask) {
    long array = a.get(1);
    int most = a.getInt(2);
    Errno.EINVAL.when(most <= 0 || most > Integer.MAX_VALUE / eventSize());
    Epoll epoll = file(a, Epoll.class);
    if (mask != 0) {
      signals.setMaskForCall(mask, a.get(5));
    }
    return process.scheduler.block(
        new Wait(
            () -> "an epoll event",
            deadline,
            () -> epoll.poll() != 0,
            ending -> {
              Errno.EINTR.when(ending == Wait.Ending.SIGNAL);
              return report(epoll, array, most);
            }));
  }

  private long report(Epoll epoll, long array, int most) {
    // A call with a bad array must not use up an edge.
    process.memory.require(array, epoll.poll() == 0 ? 0 : eventSize(), Pages.WRITE);
    List<Epoll.Event> events = epoll.take(most);
    long at = array;
    for (Epoll.Event event : events) {
      process.memory.write(at, Integer.BYTES, event.events());
      process.memory.write(at + eventSize() - Long.BYTES, Long.BYTES, event.data());
      at += eventSize();
    }
    return events.size();
  }

  private Epoll.Event readEvent(long address) {
    ByteBuffer event = process.memory.readStructure(address, eventSize());
    return new Epoll.Event(event.getInt(0), event.getLong(eventSize() - Long.BYTES));
  }

  /** Only x86-64 packs {@code struct epoll_event}. */
  private int eventSize() {
    return Long.BYTES + (process.cpu.isa() == Isa.X86_64 ? Integer.BYTES : Long.BYTES);
  }
}
