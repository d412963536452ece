package dev.stowaway.traces;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.Outcome;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The records of one sealed family, by the names that traces give them: {@code BeginCatch} is
 * {@code begin-catch}. A new record is a new kind of line, with no code to write for it here.
 */
final class Kinds<T> {
  private static final ClassValue<String> NAMES =
      new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> type) {
          return type.getSimpleName()
              .replaceAll("(?<=.)(?=\\p{Upper})", "-")
              .toLowerCase(Locale.ROOT);
        }
      };

  static final Kinds<Event> EVENTS = new Kinds<>("event", Event.class);
  static final Kinds<Note> NOTES = new Kinds<>("note", Note.class);
  static final Kinds<Outcome> OUTCOMES = new Kinds<>("outcome", Outcome.class);

  private final String field;
  private final Class<T> family;
  private final Map<String, Class<? extends T>> types = new LinkedHashMap<>();

  private Kinds(String field, Class<T> family) {
    this.field = field;
    this.family = family;
    collect(family);
  }

  static String nameOf(Object value) {
    return NAMES.get(value.getClass());
  }

  /** The JSON field that holds the kind. */
  String field() {
    return field;
  }

  Set<String> names() {
    return Collections.unmodifiableSet(types.keySet());
  }

  Optional<Class<? extends T>> type(String name) {
    return Optional.ofNullable(types.get(name));
  }

  private void collect(Class<? extends T> type) {
    if (type.isRecord()) {
      types.put(NAMES.get(type), type);
      return;
    }
    for (Class<?> member : type.getPermittedSubclasses()) {
      collect(member.asSubclass(family));
    }
  }
}
