package dev.stowaway.simulator.observe;

import dev.stowaway.abi.guest.Guest;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/**
 * What the program itself has written to the block of {@code __cxa_get_globals}. The ABI lets it
 * say what the state is, so an answer that follows from a write is as right as the language's.
 */
final class GlobalsWrites {
  private record Contents(long caught, long uncaught) {}

  private final Guest guest;

  /** What each thread has written while nothing was active on its stack. */
  private final Map<Integer, Written> byThread = new HashMap<>();

  /** The block that the program has been given on each thread, by a runtime in the guest. */
  private final Map<Integer, Long> blocks = new HashMap<>();

  /** What each such block held when the runtime last left it. */
  private final Map<Long, Contents> left = new HashMap<>();

  GlobalsWrites(Guest guest) {
    this.guest = guest;
  }

  void given(long block) {
    blocks.put(guest.threadId(), block);
    left.putIfAbsent(block, read(block));
  }

  void runtimeLeaves() {
    Long block = blocks.get(guest.threadId());
    if (block != null) {
      left.put(block, read(block));
    }
  }

  /** Looks for a change since then. Takes the way from the block's pointer to an exception. */
  void runtimeEnters(StackState state, LongUnaryOperator exceptionAt) {
    Long block = blocks.get(guest.threadId());
    if (block != null && !read(block).equals(left.get(block))) {
      Contents now = read(block);
      wrote(state, now.caught == 0 ? 0 : exceptionAt.applyAsLong(now.caught), now.uncaught);
      left.put(block, now);
    }
  }

  void wrote(StackState state, long current, long uncaught) {
    forget(state);
    long extra = (int) uncaught - state.uncaught();
    if (extra != 0 || current != state.current()) {
      remember(state, new Written(current, extra));
    }
  }

  /** A write outlives the handler or cleanup in which it was made. */
  void passOn(Activation ended) {
    if (ended.written != null) {
      remember(ended.outer, ended.written);
    }
  }

  void forget(StackState state) {
    state.active().forEach(each -> each.written = null);
    byThread.remove(guest.threadId());
  }

  Optional<Written> in(StackState state) {
    return Stream.concat(
            state.active().map(each -> each.written),
            Stream.ofNullable(byThread.get(guest.threadId())))
        .filter(Objects::nonNull)
        .findFirst();
  }

  private void remember(StackState state, Written written) {
    state
        .active()
        .findFirst()
        .ifPresentOrElse(
            newest -> newest.written = written, () -> byThread.put(guest.threadId(), written));
  }

  private Contents read(long block) {
    int size = guest.isa().wordSize();
    return new Contents(
        guest.memory().read(block, size), guest.memory().read(block + size, Integer.BYTES));
  }
}
