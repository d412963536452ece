package dev.stowaway.traces.format;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The one mapping between records and JSON. A component is a field of the same name, and required
 * unless it is {@code @Nullable}. A {@code long} is a string in hexadecimal, because JavaScript and
 * jq round numbers above 2^53.
 */
public final class TraceJson {
  /** The {@code long} components that count something, and so stay JSON numbers. */
  private static final Set<String> COUNTS =
      Set.of("selector", "position", "number", "events", "opening");

  public static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .annotationIntrospector(new Components())
          .enumNamingStrategy(EnumNamingStrategies.KEBAB_CASE)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .build();

  private TraceJson() {}

  /** A mapper that writes records as traces do, for JSON that is made from a trace. */
  public static ObjectMapper mapper() {
    return MAPPER.copy();
  }

  static boolean isWord(RecordComponent component) {
    return component.getType() == long.class && !COUNTS.contains(component.getName());
  }

  static boolean isRequired(RecordComponent component) {
    return !component.getAnnotatedType().isAnnotationPresent(Nullable.class);
  }

  /** Gives Jackson the facts that annotations would, so that the event records need none. */
  private static final class Components extends NopAnnotationIntrospector {
    @Override
    public @Nullable Object findSerializer(Annotated member) {
      return component(member).filter(TraceJson::isWord).map(c -> new WordWriter()).orElse(null);
    }

    @Override
    public @Nullable Object findDeserializer(Annotated member) {
      return component(member).filter(TraceJson::isWord).map(c -> new WordReader()).orElse(null);
    }

    @Override
    public JsonSetter.Value findSetterInfo(Annotated member) {
      return component(member)
          .filter(TraceJson::isRequired)
          .map(c -> JsonSetter.Value.forValueNulls(Nulls.FAIL, Nulls.FAIL))
          .orElse(JsonSetter.Value.empty());
    }

    @Override
    public @Nullable Boolean hasRequiredMarker(AnnotatedMember member) {
      return component(member).map(TraceJson::isRequired).orElse(null);
    }

    private static Optional<RecordComponent> component(Annotated annotated) {
      if (!(annotated instanceof AnnotatedMember member)
          || !member.getDeclaringClass().isRecord()) {
        return Optional.empty();
      }
      RecordComponent[] components = member.getDeclaringClass().getRecordComponents();
      if (member instanceof AnnotatedParameter parameter) {
        return Arrays.stream(components).skip(parameter.getIndex()).findFirst();
      }
      return Arrays.stream(components)
          .filter(c -> c.getName().equals(member.getName()))
          .findFirst();
    }
  }

  private static final class WordWriter extends JsonSerializer<Long> {
    @Override
    public void serialize(Long word, JsonGenerator json, SerializerProvider provider)
        throws IOException {
      // Words are most of a trace, so they are spelled out here, with no string in between.
      char[] text = new char[Long.BYTES * 2 + 2];
      int start = text.length;
      long rest = word;
      do {
        text[--start] = "0123456789abcdef".charAt((int) rest & 0xf);
        rest >>>= 4;
      } while (rest != 0);
      text[--start] = 'x';
      text[--start] = '0';
      json.writeString(text, start, text.length - start);
    }
  }

  private static final class WordReader extends JsonDeserializer<Long> {
    @Override
    public Long deserialize(JsonParser json, DeserializationContext context) throws IOException {
      String text = json.getText();
      if (!text.startsWith("0x")) {
        throw new NumberFormatException(text);
      }
      return Long.parseUnsignedLong(text, 2, text.length(), 16);
    }
  }
}
