package dev.stowaway.traces.state;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.traces.format.EventFields;
import dev.stowaway.traces.names.Names;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Numbers a run's exceptions from 1 in the order of their throws. Events name an exception by its
 * address, which the allocator soon gives to another.
 */
public final class TracedExceptions {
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
  private final Set<Long> released = new HashSet<>();
  private long count;

  TracedExceptions() {}

  void apply(Event event) {
    if (event instanceof UnwindEvent.Throw e) {
      add(e.exception(), e.object(), e.type());
    } else if (event instanceof UnwindEvent.Rethrow e && !isAlive(e.exception(), e.type())) {
      add(e.exception(), 0, e.type()); // make_exception_ptr creates one without a throw.
    } else if (event instanceof UnwindEvent.Release e) {
      released.add(e.exception());
    }
  }

  private void add(long address, long object, String type) {
    byAddress.put(address, new Thrown(++count, address, object, type));
    released.remove(address);
  }

  private boolean isAlive(long address, String type) {
    return !released.contains(address)
        && at(address).filter(e -> e.type().equals(type)).isPresent();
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

  /** Labels the exception at an address, even one whose throw the trace does not show. */
  public String label(long address) {
    return at(address).map(Thrown::label).orElseGet(() -> "at " + hex(address));
  }
}
