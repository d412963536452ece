package dev.stowaway.traces.format;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Traces built in memory. */
public final class Samples {
  public static final Header HEADER = header("ab", "ra-slot");
  static final Outcome SUCCESS = new Outcome.Exited(0);

  /** Text that would restyle a terminal, reverse a line and start another. */
  public static final String HOSTILE = "\033[31m\u202e\n\u009b\"\\";

  private Samples() {}

  static Header header(String sha256, String scheme) {
    return new Header("demo", sha256, "arm64", List.of("demo"), scheme, Map.of(), 1, Map.of());
  }

  /** Numbers the events among events and notes, as a recording does. */
  static List<Entry> entries(List<?> lines) {
    List<Entry> entries = new ArrayList<>();
    long number = 0;
    int thread = 1;
    for (Object line : lines) {
      entries.add(line instanceof Event event ? new Step(++number, thread, event) : (Note) line);
      thread = line instanceof MachineEvent.ThreadSwitch change ? change.to() : thread;
    }
    return entries;
  }

  static byte[] bytes(String name, Header header, List<?> lines, Outcome outcome) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (TraceWriter writer = new TraceWriter(name, out, header)) {
      entries(lines).forEach(writer::write);
      writer.finish(outcome);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  public static String text(List<?> lines) {
    return new String(bytes("t", HEADER, lines, SUCCESS), StandardCharsets.UTF_8);
  }

  public static TraceReader reader(byte[] bytes) {
    return TraceReader.open("t", new ByteArrayInputStream(bytes));
  }

  public static TraceReader reader(String text) {
    return reader(text.getBytes(StandardCharsets.UTF_8));
  }

  static List<Entry> readAll(TraceReader reader) {
    List<Entry> entries = new ArrayList<>();
    for (Entry entry = reader.next(); entry != null; entry = reader.next()) {
      entries.add(entry);
    }
    return entries;
  }

  /** Several records of every kind in a family, with random words and hostile text. */
  public static <T> List<T> everyKind(Kinds<T> kinds) {
    Random random = new Random(1);
    List<T> all = new ArrayList<>();
    for (String name : kinds.names()) {
      Class<? extends T> type = kinds.type(name).orElseThrow();
      for (int i = 0; i < 20; i++) {
        all.add(type.cast(any(type, random)));
      }
    }
    return all;
  }

  private static Object any(Type type, Random random) {
    if (type instanceof ParameterizedType generic) {
      Type[] of = generic.getActualTypeArguments();
      Object element = any(of[of.length - 1], random);
      return generic.getRawType() == List.class ? List.of(element) : Map.of(HOSTILE, element);
    }
    Class<?> plain = (Class<?>) type;
    if (plain.isEnum()) {
      return plain.getEnumConstants()[random.nextInt(plain.getEnumConstants().length)];
    }
    return switch (plain.getSimpleName()) {
      case "long" -> random.nextInt(4) == 0 ? 0 : random.nextLong();
      case "int" -> random.nextInt(3);
      case "boolean", "Boolean" -> random.nextBoolean();
      case "String" -> random.nextBoolean() ? HOSTILE : "";
      default -> anyRecord(plain, random);
    };
  }

  private static Object anyRecord(Class<?> type, Random random) {
    RecordComponent[] parts = type.getRecordComponents();
    Object[] values =
        Arrays.stream(parts)
            .map(
                part ->
                    TraceJson.isRequired(part) || random.nextBoolean()
                        ? any(part.getGenericType(), random)
                        : null)
            .toArray();
    try {
      return type.getConstructor(
              Arrays.stream(parts).map(RecordComponent::getType).toArray(Class<?>[]::new))
          .newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
