package dev.stowaway.traces.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.stowaway.abi.event.Outcome;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The published schema follows the records. {@code -Dapprove} writes it again. */
class SchemaTest {
  private static final Path PUBLISHED = Path.of("../docs/trace.schema.json");
  private static Schema schema;

  @BeforeAll
  static void load() throws IOException {
    if (Boolean.getBoolean("approve")) {
      Files.createDirectories(PUBLISHED.getParent());
      Files.writeString(PUBLISHED, layOut(derive()));
    }
    schema =
        SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
            .getSchema(Files.readString(PUBLISHED), InputFormat.JSON);
  }

  @Test
  void theManualNamesEveryKindOfEventAndNote() throws IOException {
    String manual = Files.readString(Path.of("../docs/traces.md"));

    assertThat(Kinds.EVENTS.names()).allMatch(kind -> manual.contains("`" + kind + "`"));
    assertThat(Kinds.NOTES.names()).allMatch(kind -> manual.contains("`" + kind + "`"));
  }

  @Test
  void thePublishedSchemaHasEveryKindAndField() {
    assertThat(PUBLISHED).as("run scripts/approve-traces").hasContent(layOut(derive()));
  }

  /**
   * Fields and values are named after Java's, so this is what stops a rename from changing them.
   */
  @Test
  void everyKindFieldAndValueOfVersion1KeepsItsName() throws IOException {
    List<String> names = new ArrayList<>();
    derive().forEach(kind -> collectNames(kind.get("title").asText(), kind, names));

    assertThat(names)
        .containsAll(Files.readAllLines(Path.of("src/test/resources/version-1-names.txt")));
  }

  private static void collectNames(String path, JsonNode node, List<String> names) {
    node.path("enum").forEach(value -> names.add(path + "=" + value.asText()));
    for (Map.Entry<String, JsonNode> field : node.path("properties").properties()) {
      names.add(path + "." + field.getKey());
      collectNames(path + "." + field.getKey(), field.getValue(), names);
    }
    Stream.of("items", "additionalProperties")
        .filter(node::has)
        .forEach(key -> collectNames(path, node.get(key), names));
  }

  @Test
  void everyKindOfLineIsValid() {
    List<Object> lines = new ArrayList<>(Samples.everyKind(Kinds.EVENTS));
    lines.addAll(Samples.everyKind(Kinds.NOTES));
    assertValid(Samples.text(lines));
    for (Outcome outcome : Samples.everyKind(Kinds.OUTCOMES)) {
      byte[] bytes = Samples.bytes("t", Samples.HEADER, List.of(), outcome);
      assertValid(new String(bytes, StandardCharsets.UTF_8));
    }
  }

  @Test
  void theReferenceTracesAreValid() throws IOException {
    try (Stream<Path> folder = Files.list(Path.of("src/test/resources/reference"))) {
      List<Path> traces = folder.toList();
      assertThat(traces).isNotEmpty();
      for (Path trace : traces) {
        assertValid(Files.readString(trace));
      }
    }
  }

  @Test
  void wrongLinesAreInvalid() {
    String release = "{'n':1,'thread':1,'event':'release','exception':'0x1','pc':'0x2'}";
    assertValid(release.replace('\'', '"'));
    for (String wrong :
        List.of(
            release.replace("'0x2'", "2"),
            release.replace(",'pc':'0x2'", ""),
            release.replace("release", "other"))) {
      assertThat(schema.validate(wrong.replace('\'', '"'), InputFormat.JSON)).isNotEmpty();
    }
  }

  private static void assertValid(String trace) {
    trace
        .lines()
        .forEach(line -> assertThat(schema.validate(line, InputFormat.JSON)).as(line).isEmpty());
  }

  /** One kind of line to a line of the file, so that a change to one is a small diff. */
  private static String layOut(ArrayNode kinds) {
    List<String> lines = new ArrayList<>();
    kinds.forEach(kind -> lines.add("    " + kind));
    return """
        {
          "$schema": "https://json-schema.org/draft/2020-12/schema",
          "title": "One line of a Stowaway trace, version %s",
          "description": "A header, then events and notes, then an outcome. See traces.md.",
          "$defs": {
            "word": {"type": "string", "pattern": "^0x[0-9a-f]{1,16}$"}
          },
          "oneOf": [
        %s
          ]
        }
        """
        .formatted(Header.VERSION, String.join(",\n", lines));
  }

  private static ArrayNode derive() {
    ArrayNode all = TraceJson.MAPPER.createArrayNode();
    ObjectNode header = all.addObject().put("title", "header");
    require(header, "format").put("const", Header.FORMAT);
    require(header, "version").put("const", Header.VERSION);
    describeRecord(header, Header.class);
    addKinds(all, Kinds.EVENTS, line -> requireIntegers(line, "n", "thread"));
    addKinds(all, Kinds.NOTES, line -> {});
    addKinds(all, Kinds.OUTCOMES, line -> requireIntegers(line, "events", "status"));
    return all;
  }

  private static void addKinds(ArrayNode all, Kinds<?> kinds, Consumer<ObjectNode> common) {
    for (String name : kinds.names().stream().sorted().toList()) {
      ObjectNode line = all.addObject().put("title", kinds.field() + " " + name);
      require(line, kinds.field()).put("const", name);
      common.accept(line);
      describeRecord(line, kinds.type(name).orElseThrow());
    }
  }

  private static void requireIntegers(ObjectNode object, String... names) {
    for (String name : names) {
      require(object, name).put("type", "integer");
    }
  }

  private static ObjectNode require(ObjectNode object, String name) {
    if (!object.path("properties").has(name)) {
      object.withArrayProperty("required").add(name);
    }
    return object.withObjectProperty("properties").putObject(name);
  }

  private static void describeRecord(ObjectNode object, Class<?> type) {
    object.put("type", "object");
    for (RecordComponent part : type.getRecordComponents()) {
      ObjectNode field =
          TraceJson.isRequired(part)
              ? require(object, part.getName())
              : object.withObjectProperty("properties").putObject(part.getName());
      if (TraceJson.isWord(part)) {
        field.put("$ref", "#/$defs/word");
      } else {
        describe(field, part.getGenericType());
      }
    }
  }

  private static void describe(ObjectNode node, Type type) {
    if (type instanceof ParameterizedType generic) {
      boolean list = generic.getRawType() == List.class;
      node.put("type", list ? "array" : "object");
      describe(
          node.putObject(list ? "items" : "additionalProperties"),
          generic.getActualTypeArguments()[list ? 0 : 1]);
    } else if (type instanceof Class<?> plain && plain.isEnum()) {
      node.set("enum", TraceJson.MAPPER.<JsonNode>valueToTree(plain.getEnumConstants()));
    } else if (type instanceof Class<?> plain && plain.isRecord()) {
      describeRecord(node, plain);
    } else {
      node.put(
          "type",
          type == String.class
              ? "string"
              : type == boolean.class || type == Boolean.class ? "boolean" : "integer");
    }
  }
}
