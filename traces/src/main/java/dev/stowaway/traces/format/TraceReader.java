package dev.stowaway.traces.format;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.stowaway.abi.Limit;
import dev.stowaway.abi.LimitException;
import dev.stowaway.abi.Limits;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.support.file.FileErrors;
import dev.stowaway.support.text.Text;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** Reads a trace once from start to end, a line at a time. */
public final class TraceReader implements AutoCloseable {
  /** The pages' JavaScript would round any larger number. */
  private static final long MAX_COUNT = (1L << 53) - 2;

  private final String name;
  private final LineSource lines;
  private final Limits limits;
  private final Header header;
  private @Nullable Outcome outcome;
  private long lastEvent;
  private long firstMissing;

  private TraceReader(String name, LineSource lines, Limits limits) {
    this.name = name;
    this.limits = limits;
    this.lines = lines;
    this.header = readHeader();
  }

  public static TraceReader open(Path file) {
    return open(file, Limits.DEFAULT);
  }

  public static TraceReader open(Path file, Limits limits) {
    try {
      return open(file.toString(), Files.newInputStream(file), limits);
    } catch (IOException e) {
      throw cannotRead(file.toString(), e);
    }
  }

  /** Reads from a stream, and takes over closing it. Messages call it by {@code name}. */
  public static TraceReader open(String name, InputStream in) {
    return open(name, in, Limits.DEFAULT);
  }

  private static TraceReader open(String name, InputStream in, Limits limits) {
    try {
      try {
        return new TraceReader(name, new LineSource(in, limits.get(Limit.TRACE_LINE)), limits);
      } catch (IOException | StowawayException e) {
        in.close();
        throw e;
      }
    } catch (IOException e) {
      throw cannotRead(name, e);
    }
  }

  public String name() {
    return name;
  }

  public Header header() {
    return header;
  }

  /** The next event or note, or null at the end. */
  public @Nullable Entry next() {
    JsonNode line = nextLine();
    if (line == null) {
      return null;
    }
    if (outcome != null) {
      throw damaged("it follows the outcome, which must be last");
    }
    if (line.has(Kinds.EVENTS.field())) {
      long number = count(line, "n");
      if (number <= lastEvent) {
        throw damaged("event " + number + " follows event " + lastEvent);
      }
      noteGapUpTo(number - 1);
      lastEvent = number;
      long thread = count(line, "thread");
      if (thread > Integer.MAX_VALUE) {
        throw badField("thread");
      }
      return new Step(number, (int) thread, decode(line, Kinds.EVENTS));
    }
    if (line.has(Kinds.NOTES.field())) {
      return decode(line, Kinds.NOTES);
    }
    if (!line.has(Kinds.OUTCOMES.field())) {
      throw damaged("it is not an event, a note or an outcome");
    }
    outcome = decode(line, Kinds.OUTCOMES);
    noteGapUpTo(count(line, "events"));
    return next();
  }

  /** The next event, passing over notes, or null at the end. */
  public @Nullable Step nextStep() {
    for (Entry entry = next(); entry != null; entry = next()) {
      if (entry instanceof Step step) {
        return step;
      }
    }
    return null;
  }

  /** The number of the last event read; 0 before the first. */
  public long lastEvent() {
    return lastEvent;
  }

  /** How the run ended. Ask at the end of the trace: it is empty if the trace is cut. */
  public Optional<Outcome> outcome() {
    return Optional.ofNullable(outcome);
  }

  /** Whether the run was neither cut nor stopped by a limit. Call it at the end of the trace. */
  public boolean isComplete() {
    return outcome != null && !(outcome instanceof Outcome.LimitReached);
  }

  /** A sentence for each thing that the trace lacks. Call it at the end of the trace. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    if (firstMissing != 0) {
      warnings.add(name + " lacks events, the first being event " + firstMissing + ".");
    }
    if (outcome == null) {
      warnings.add(name + " is cut short after event " + lastEvent + ": it has no outcome.");
    }
    return warnings;
  }

  @Override
  public void close() {
    try {
      lines.close();
    } catch (IOException e) {
      throw cannotRead(name, e);
    }
  }

  private static StowawayException cannotRead(String file, IOException cause) {
    return new StowawayException(
        "cannot read %s: %s; name a file written by `run --trace`"
            .formatted(file, FileErrors.reason(cause)),
        cause);
  }

  private void noteGapUpTo(long number) {
    if (number > lastEvent && firstMissing == 0) {
      firstMissing = lastEvent + 1;
    }
  }

  private Header readHeader() {
    JsonNode line;
    try {
      line = nextLine();
    } catch (LimitException tooLong) {
      throw tooLong;
    } catch (StowawayException notJson) {
      line = null;
    }
    if (line == null || !line.path("format").asText().equals(Header.FORMAT)) {
      throw new StowawayException(
          name
              + " is not a trace: it does not start with a "
              + Header.FORMAT
              + " header on one line, in UTF-8;"
              + " record one with `run --trace FILE`, or undo any indenting with `jq -c`");
    }
    long version = count(line, "version");
    if (version > Header.VERSION) {
      throw new StowawayException(
          "%s is %s version %s, and this Stowaway reads up to version %s; use a newer Stowaway"
              .formatted(name, Header.FORMAT, version, Header.VERSION));
    }
    return decode(line, Header.class);
  }

  /** The next line that is not blank. A partial last line means that the trace was cut. */
  private @Nullable JsonNode nextLine() {
    try {
      for (byte[] bytes = lines.next(); bytes != null; bytes = lines.next()) {
        JsonNode line = TraceJson.MAPPER.readTree(bytes);
        if (!line.isMissingNode()) {
          return line;
        }
      }
      return null;
    } catch (JsonProcessingException | CharConversionException e) {
      if (lines.ended() && outcome == null) {
        return null;
      }
      throw damaged("it is not valid JSON");
    } catch (LineSource.TooLong e) {
      throw new LimitException(
          "%s: line %s is longer than the limit of %s; if the file is a trace, raise %s"
              .formatted(
                  name,
                  lines.number(),
                  limits.describe(Limit.TRACE_LINE),
                  Limit.TRACE_LINE.option()));
    } catch (ZipException e) {
      throw damaged("the gzip data is corrupt");
    } catch (IOException e) {
      throw cannotRead(name, e);
    }
  }

  private long count(JsonNode line, String field) {
    JsonNode value = line.path(field);
    if (!value.isIntegralNumber()
        || !value.canConvertToLong()
        || value.longValue() < 0
        || value.longValue() > MAX_COUNT) {
      throw badField(field);
    }
    return value.longValue();
  }

  private <T> T decode(JsonNode line, Kinds<T> kinds) {
    String kind = line.path(kinds.field()).asText();
    return decode(
        line,
        kinds
            .type(kind)
            .orElseThrow(
                () -> damaged("this Stowaway knows no " + kinds.field() + " " + Text.quote(kind))));
  }

  private <T> T decode(JsonNode line, Class<T> type) {
    try {
      return TraceJson.MAPPER.treeToValue(line, type);
    } catch (JsonMappingException e) {
      throw badField(
          e.getPath().stream()
              .map(JsonMappingException.Reference::getFieldName)
              .filter(Objects::nonNull)
              .collect(Collectors.joining(".")));
    } catch (JsonProcessingException e) {
      throw damaged("it is not valid JSON");
    }
  }

  private StowawayException badField(String field) {
    return damaged("the field " + Text.quote(field) + " is missing or malformed");
  }

  private StowawayException damaged(String why) {
    return new StowawayException(
        "%s: line %s is damaged: %s; copy or record the trace again"
            .formatted(name, lines.number(), why));
  }
}
