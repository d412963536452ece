package dev.stowaway.traces;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.UnwindEvent;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Numbers a run's exceptions from 1 in the order of their throws. Events name an exception by its
 * address, which the allocator soon gives to another. Each throw from an {@code exception_ptr} has
 * a header of its own, and so a number of its own.
 */
public final class Exceptions {
  /**
   * One exception.
   *
   * @param address of its unwind header
   * @param object the thrown object, or 0 if that is not known
   * @param type mangled; empty unless it is a C++ exception
   */
  public record Thrown(long number, long address, long object, String type) {
    /** The demangled type, safe to print. */
    public String typeName() {
      return type.isEmpty() ? "non-C++ exception" : Names.type(type);
    }

    /** The number and the type, as in {@code #2 (std::bad_alloc)}. */
    public String label() {
      return "#" + number + " (" + typeName() + ")";
    }
  }

  private final Map<Long, Thrown> byAddress = new HashMap<>();
  private long count;

  Exceptions() {}

  void apply(Step step) {
    if (step.event() instanceof UnwindEvent.Throw e) {
      byAddress.put(e.exception(), new Thrown(++count, e.exception(), e.object(), e.type()));
    } else if (step.event() instanceof UnwindEvent.Rethrow e
        && (e.fromPointer() || !byAddress.containsKey(e.exception()))) {
      byAddress.put(e.exception(), new Thrown(++count, e.exception(), 0, e.type()));
    }
  }

  /** How many have been thrown. */
  public long count() {
    return count;
  }

  /** The exception that was last thrown with its header at an address. */
  public Optional<Thrown> at(long address) {
    return Optional.ofNullable(byAddress.get(address));
  }

  /** The exception that an event is about. */
  public Optional<Thrown> of(Event event) {
    return at(EventFields.exception(event));
  }

  /** The label of the exception at an address, or the best that can be said. */
  public String label(long address) {
    return at(address).map(Thrown::label).orElseGet(() -> "at " + Text.hex(address));
  }
}
