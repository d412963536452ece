package dev.stowaway.simulator.observe;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The activations of one stack, as a list that shares its tail with older states. It says what the
 * language requires of each query.
 *
 * @param interrupted the calls into the runtime that a running signal handler has interrupted
 * @param blockedAt a frame past which it is not known what is on this stack; otherwise 0
 */
public record StackState(@Nullable Activation newest, List<AbiCall> interrupted, long blockedAt) {
  static final StackState EMPTY = new StackState(null, List.of(), 0);

  static StackState from(Activation newest) {
    return new StackState(newest, newest.outer.interrupted, newest.outer.blockedAt);
  }

  /** Newest first. */
  Stream<Activation> active() {
    return Stream.iterate(firstActive(), Objects::nonNull, Activation::older);
  }

  private @Nullable Activation firstActive() {
    return newest == null || !newest.over ? newest : newest.older();
  }

  /** The handler whose exception is the current one. */
  public Optional<Activation> handler() {
    return active().filter(each -> each.caught).findFirst();
  }

  /** The address of the current exception, or 0. */
  public long current() {
    return handler().map(each -> each.exception.address).orElse(0L);
  }

  public Stream<Activation> unwinding() {
    return active().filter(each -> !each.caught);
  }

  /** How many C++ exceptions are in flight. */
  public long uncaught() {
    return unwinding().filter(each -> each.exception.isCxx()).count();
  }

  /** The same list, no longer holding on to activations that are over at its start. */
  StackState trimmed() {
    return new StackState(firstActive(), interrupted, blockedAt);
  }
}
