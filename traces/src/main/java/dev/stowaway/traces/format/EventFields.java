package dev.stowaway.traces.format;

import dev.stowaway.abi.event.Event;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Optional;

/** The fields that many kinds of event share by name. Each is 0 for an event that lacks it. */
public final class EventFields {
  private static final Field PC = new Field("pc");
  private static final Field EXCEPTION = new Field("exception");
  private static final Field LANDING_PAD = new Field("landingPad");

  private EventFields() {}

  public static long pc(Event event) {
    return PC.of(event);
  }

  public static long exception(Event event) {
    return EXCEPTION.of(event);
  }

  public static long landingPad(Event event) {
    return LANDING_PAD.of(event);
  }

  private static final class Field extends ClassValue<Optional<Method>> {
    private final String name;

    Field(String name) {
      this.name = name;
    }

    @Override
    protected Optional<Method> computeValue(Class<?> kind) {
      return Arrays.stream(kind.getRecordComponents())
          .filter(component -> component.getName().equals(name) && TraceJson.isWord(component))
          .map(RecordComponent::getAccessor)
          .findFirst();
    }

    long of(Event event) {
      Optional<Method> accessor = get(event.getClass());
      try {
        return accessor.isPresent() ? (long) accessor.get().invoke(event) : 0;
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("events are public records", e);
      }
    }
  }
}
