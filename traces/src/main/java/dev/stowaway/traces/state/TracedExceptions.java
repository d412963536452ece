package dev.stowaway.traces.state;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.EventFields;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.names.SourceNames;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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
   * @param content its message in quotes or its value, safe to print; empty if it has neither
   * @param wraps the label of the exception that is nested in it, or empty
   * @param wrapped that exception's number, or 0
   */
  public record Thrown(
      long number,
      long address,
      long object,
      String type,
      String content,
      String wraps,
      long wrapped) {
    /** The demangled type, safe to print. */
    public String typeName() {
      return type.isEmpty() ? "non-C++ exception" : SourceNames.type(type);
    }

    /** The number and the type, as in {@code #2 (std::bad_alloc)}. */
    public String label() {
      return "#" + number + " (" + typeName() + ")";
    }
  }

  private static final int MAX_CONTENT = 400;

  private final Map<Long, Thrown> byAddress = new HashMap<>();
  private final Set<Long> released = new HashSet<>();
  private Note.@Nullable Thrown announced;
  private long count;

  TracedExceptions() {}

  /** Takes the note that comes before a new exception's first event. */
  void announce(Note.Thrown note) {
    announced = note;
    released.add(note.exception());
  }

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
    Optional<Note.Thrown> note =
        Optional.ofNullable(announced).filter(each -> each.exception() == address);
    announced = null;
    String content =
        note.map(Note.Thrown::message)
            .map(message -> '"' + Text.safe(message, MAX_CONTENT) + '"')
            .or(() -> note.map(Note.Thrown::value).map(value -> Text.safe(value, MAX_CONTENT)))
            .orElse("");
    long nested = note.map(Note.Thrown::nested).orElse(0L);
    Optional<Thrown> wrapped = at(nested).filter(each -> nested != 0);
    byAddress.put(
        address,
        new Thrown(
            ++count,
            address,
            object,
            type,
            content,
            wrapped.map(Thrown::label).orElse(nested == 0 ? "" : "at " + hex(nested)),
            wrapped.map(Thrown::number).orElse(0L)));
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
