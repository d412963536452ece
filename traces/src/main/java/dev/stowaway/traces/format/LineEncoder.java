package dev.stowaway.traces.format;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.util.NameTransformer;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.support.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** Writes the lines of a trace: the fields that say what a line is, then its record's own. */
public final class LineEncoder {
  private final JsonGenerator json;
  private final SerializerProvider provider = TraceJson.MAPPER.getSerializerProviderInstance();
  private final Map<Class<?>, JsonSerializer<Object>> fieldWriters = new HashMap<>();

  LineEncoder(OutputStream out) throws IOException {
    json = TraceJson.MAPPER.createGenerator(out).setRootValueSeparator(null);
  }

  /** A step's line, to show. It is printable ASCII. */
  public static String line(Step step) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      new LineEncoder(bytes).write(step);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Text.safe(bytes.toString(StandardCharsets.US_ASCII).strip());
  }

  void write(Header header) throws IOException {
    json.writeStartObject();
    json.writeStringField("format", Header.FORMAT);
    json.writeNumberField("version", Header.VERSION);
    finish(header);
  }

  void write(Step step) throws IOException {
    json.writeStartObject();
    json.writeNumberField("n", step.number());
    json.writeNumberField("thread", step.thread());
    json.writeStringField(Kinds.EVENTS.field(), step.kind());
    finish(step.event());
  }

  void write(Note note) throws IOException {
    json.writeStartObject();
    json.writeStringField(Kinds.NOTES.field(), Kinds.nameOf(note));
    finish(note);
  }

  void write(Outcome outcome, long events) throws IOException {
    json.writeStartObject();
    json.writeStringField(Kinds.OUTCOMES.field(), Kinds.nameOf(outcome));
    json.writeNumberField("events", events);
    if (!(outcome instanceof Outcome.Exited)) {
      json.writeNumberField("status", outcome.status());
    }
    finish(outcome);
  }

  private void finish(Object record) throws IOException {
    JsonSerializer<Object> fields = fieldWriters.get(record.getClass());
    if (fields == null) {
      fields =
          provider.findValueSerializer(record.getClass()).unwrappingSerializer(NameTransformer.NOP);
      fieldWriters.put(record.getClass(), fields);
    }
    fields.serialize(record, json, provider);
    json.writeEndObject();
    json.writeRaw('\n');
    json.flush();
  }
}
