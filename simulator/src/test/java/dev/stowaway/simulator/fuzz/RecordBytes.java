package dev.stowaway.simulator.fuzz;

import java.io.ByteArrayOutputStream;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Spells the records of a trace in about a byte a field, so that any bytes are some record. Values
 * come from small sets: they often meet, and the awkward ones are a mutation away.
 */
final class RecordBytes {
  private static final List<Long> EDGES =
      List.of(
          -1L,
          Long.MIN_VALUE,
          Long.MAX_VALUE,
          1L << 48 | 1,
          (long) Integer.MIN_VALUE,
          (long) Integer.MAX_VALUE);
  private static final int FIRST_EDGE = 256 - EDGES.size();
  private static final int MAX_ITEMS = 3;
  private static final List<String> STRINGS =
      List.of(
          "",
          "main",
          "5Error",
          "*N12_GLOBAL__N_15LocalE",
          "line\n",
          "./support/output.cpp",
          "__cxa_call_unexpected",
          "_ZNSt6vectorIN12_GLOBAL__N_14NameESaIS1_EE17_M_realloc_insertIJRKS1_EEEvPS1_DpOT_",
          "operator<<(operator()<decltype(" + ">(".repeat(20),
          "\033[31m\u202e\n\ud800</script>{{data}}%s$1\\");

  // Reflection would take most of the fuzzer's time.
  private static final Map<Class<?>, List<Class<?>>> KINDS = new HashMap<>();
  private static final Map<Class<?>, RecordComponent[]> FIELDS = new HashMap<>();
  private static final Map<RecordComponent, Boolean> OPTIONAL = new HashMap<>();

  private final List<Long> words = new ArrayList<>(List.of(0L));
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  byte[] bytes() {
    return out.toByteArray();
  }

  void put(int value) {
    out.write(value);
  }

  /** Equal addresses stay equal, and little else is kept. */
  void write(Type type, Object value) {
    if (value instanceof Long word) {
      if (!words.contains(word)) {
        words.add(word);
      }
      put(words.indexOf(word) % FIRST_EDGE);
    } else if (value instanceof Integer number) {
      put(Math.floorMod(number, FIRST_EDGE));
    } else if (value instanceof Boolean flag) {
      put(flag ? 1 : 0);
    } else if (value instanceof String text) {
      put(Math.floorMod(text.hashCode(), STRINGS.size()));
    } else if (value instanceof Enum<?> constant) {
      put(constant.ordinal());
    } else if (value instanceof List<?> list) {
      put(Math.min(list.size(), MAX_ITEMS));
      list.stream().limit(MAX_ITEMS).forEach(item -> write(itemOf(type), item));
    } else if (value instanceof Map) {
      put(0);
    } else {
      put(kinds((Class<?>) type).indexOf(value.getClass()));
      for (RecordComponent field : fields(value.getClass())) {
        Object content = reflect(() -> field.getAccessor().invoke(value));
        if (isOptional(field)) {
          put(content == null ? 0 : 1);
        }
        if (content != null) {
          write(field.getGenericType(), content);
        }
      }
    }
  }

  /** Past the end there are zeros. */
  static int next(ByteBuffer in) {
    return in.hasRemaining() ? in.get() & 0xff : 0;
  }

  static Object read(Type type, ByteBuffer in) {
    int code = next(in);
    long number = code < FIRST_EDGE ? code : EDGES.get(code - FIRST_EDGE);
    if (type == long.class) {
      return number;
    } else if (type == int.class) {
      return (int) number;
    } else if (type == boolean.class) {
      return code % 2 == 1;
    } else if (type == String.class) {
      return pick(STRINGS, code);
    } else if (type instanceof ParameterizedType generic) {
      return generic.getRawType() == Map.class
          ? Map.of(pick(STRINGS, code), pick(STRINGS, code / STRINGS.size()))
          : Stream.generate(() -> read(itemOf(type), in)).limit(code & MAX_ITEMS).toList();
    }
    Class<?> family = (Class<?>) type;
    return family.isEnum()
        ? pick(List.of(family.getEnumConstants()), code)
        : readRecord(pick(kinds(family), code), in);
  }

  private static Object readRecord(Class<?> kind, ByteBuffer in) {
    RecordComponent[] fields = fields(kind);
    Object[] values = new Object[fields.length];
    for (int i = 0; i < fields.length; i++) {
      boolean absent = isOptional(fields[i]) && next(in) % 2 == 0;
      values[i] = absent ? null : read(fields[i].getGenericType(), in);
    }
    Class<?>[] types = Stream.of(fields).map(RecordComponent::getType).toArray(Class<?>[]::new);
    return reflect(() -> kind.getConstructor(types).newInstance(values));
  }

  private static RecordComponent[] fields(Class<?> kind) {
    return FIELDS.computeIfAbsent(kind, Class::getRecordComponents);
  }

  private static List<Class<?>> kinds(Class<?> family) {
    return KINDS.computeIfAbsent(family, RecordBytes::records);
  }

  private static List<Class<?>> records(Class<?> family) {
    return family.isRecord()
        ? List.of(family)
        : Stream.of(family.getPermittedSubclasses())
            .flatMap(each -> records(each).stream())
            .toList();
  }

  private static boolean isOptional(RecordComponent field) {
    return OPTIONAL.computeIfAbsent(
        field, each -> each.getAnnotatedType().isAnnotationPresent(Nullable.class));
  }

  private static Type itemOf(Type list) {
    return ((ParameterizedType) list).getActualTypeArguments()[0];
  }

  private static <T> T pick(List<T> choices, int code) {
    return choices.get(code % choices.size());
  }

  private interface Reflection {
    Object get() throws ReflectiveOperationException;
  }

  private static Object reflect(Reflection call) {
    try {
      return call.get();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
