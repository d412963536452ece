package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.file.Descriptors.Description;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** An instance of {@code epoll(7)}, with its interest list. */
final class Epoll implements OpenFile {
  private static final int EPOLLEXCLUSIVE = 1 << 28;
  private static final int EPOLLWAKEUP = 1 << 29;
  private static final int EPOLLONESHOT = 1 << 30;
  private static final int EPOLLET = 1 << 31;
  private static final int ALLOWED_IF_EXCLUSIVE =
      POLLIN | POLLOUT | POLLERR | POLLHUP | EPOLLWAKEUP | EPOLLET | EPOLLEXCLUSIVE;

  /** How deep instances may lie within each other: Linux's EP_MAX_NESTS. */
  private static final int MAX_NESTS = 4;

  /** A {@code struct epoll_event}. */
  record Event(int events, long data) {}

  /** An entry lasts as long as the description, even if that descriptor of it is closed. */
  record Target(int descriptor, Description description) {
    OpenFile file() {
      return description.file;
    }
  }

  private static final class Interest {
    final OpenFile file;
    final long data;
    int events;

    /** The file's count of wake-ups at the last report. */
    long reported = -1;

    Interest(OpenFile file, Event event) {
      this.file = file;
      this.data = event.data;
      this.events = event.events | POLLERR | POLLHUP;
    }

    int readyEvents() {
      boolean noEdge = (events & EPOLLET) != 0 && file.wakeUps(events) == reported;
      return noEdge ? 0 : file.conditions() & events;
    }
  }

  private final Map<Target, Interest> interests = new LinkedHashMap<>();

  void add(Target target, Event event) {
    boolean exclusive = (event.events & EPOLLEXCLUSIVE) != 0;
    Errno.EINVAL.when(exclusive && (event.events & ~ALLOWED_IF_EXCLUSIVE) != 0);
    if (target.file() instanceof Epoll inner) {
      Errno.EINVAL.when(exclusive);
      Errno.ELOOP.when(inner.reaches(this, 1));
    }
    Errno.EEXIST.when(interests.putIfAbsent(target, new Interest(target.file(), event)) != null);
  }

  void modify(Target target, Event event) {
    Errno.EINVAL.when(((event.events | interest(target).events) & EPOLLEXCLUSIVE) != 0);
    interests.put(target, new Interest(target.file(), event));
  }

  void delete(Target target) {
    Errno.ENOENT.when(interests.remove(target) == null);
  }

  /** Takes the events that are ready. Their entries go to the back, so that none is starved. */
  List<Event> take(int most) {
    List<Event> events = new ArrayList<>();
    for (Target target : ready().limit(most).toList()) {
      Interest interest = interest(target);
      events.add(new Event(interest.readyEvents(), interest.data));
      interest.reported = interest.file.wakeUps(interest.events);
      if ((interest.events & EPOLLONESHOT) != 0) {
        interest.events = 0;
      }
      interests.remove(target);
      interests.put(target, interest);
    }
    return events;
  }

  @Override
  public int poll() {
    return ready().findAny().isPresent() ? POLLIN : 0;
  }

  @Override
  public long wakeUps(int events) {
    return interests.values().stream().mapToLong(each -> 1 + each.file.wakeUps(each.events)).sum();
  }

  @Override
  public boolean canRead(int most) {
    throw Errno.EINVAL.failure();
  }

  @Override
  public boolean canWrite(byte[] bytes) {
    throw Errno.EINVAL.failure();
  }

  private Interest interest(Target target) {
    return Optional.ofNullable(interests.get(target)).orElseThrow(Errno.ENOENT::failure);
  }

  private Stream<Target> open() {
    interests.keySet().removeIf(target -> target.description.isClosed());
    return interests.keySet().stream();
  }

  private Stream<Target> ready() {
    return open().filter(target -> interest(target).readyEvents() != 0);
  }

  /** Whether another instance is within this one, or they nest too deeply to tell. */
  private boolean reaches(Epoll other, int depth) {
    return this == other
        || depth > MAX_NESTS
        || open()
            .anyMatch(
                each -> each.file() instanceof Epoll inner && inner.reaches(other, depth + 1));
  }
}
