package dev.stowaway.traces.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.support.file.OutputFile;
import dev.stowaway.support.file.OutputKind;
import dev.stowaway.traces.format.SampleTrace;
import dev.stowaway.traces.format.Samples;
import dev.stowaway.traces.format.TraceJson;
import dev.stowaway.traces.format.TraceReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PerfettoExportTest {
  /** {@code catch (int) { throw 'c'; }}: the int ends while the char is in flight. */
  private final SampleTrace sample =
      new SampleTrace()
          .throwing(8, "i")
          .catching(8, 1)
          .throwing(16, "c")
          .cleanup(16)
          .ending(8)
          .catching(16, 2)
          .ending(16);

  private List<String> exported(String phases) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    PerfettoExport.write(sample.reader(), out);
    List<String> events = new ArrayList<>();
    for (JsonNode event : TraceJson.MAPPER.readTree(out.toByteArray()).get("traceEvents")) {
      String phase = event.get("ph").asText();
      if (phases.contains(phase)) {
        String label = event.has("id") ? "id " + event.get("id") : event.get("name").asText();
        events.add(event.get("ts") + " " + phase + " " + label);
      }
    }
    return events;
  }

  @Test
  void slicesNestEvenWhereAHandlerEndsInAFlight() throws IOException {
    assertThat(exported("BE"))
        .containsExactly(
            "1 B throw int",
            "1 B search",
            "2 E search",
            "3 E throw int",
            "3 B handler in main",
            "4 B throw char",
            "4 B search",
            "5 E search",
            "5 B cleanup in f()",
            "6 E cleanup in f()",
            "6 E throw char",
            "6 E handler in main",
            "6 B throw char",
            "6 B cleanup in f()",
            "8 E cleanup in f()",
            "9 E throw char",
            "9 B handler in main",
            "10 E handler in main");
  }

  @Test
  void arrowsGoFromThrowToCatchAndLifetimesOverlap() throws IOException {
    assertThat(exported("sf")).containsExactly("1 s id 1", "3 f id 1", "4 s id 4", "9 f id 4");
    assertThat(exported("be")).containsExactly("1 b id 1", "4 b id 2", "7 e id 1", "11 e id 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"end-cleanup", "fibers", "rethrow", "tasks", "threads", "two-exceptions"})
  void everyCutOfARealTraceKeepsTheFormatsRules(String lesson) throws IOException {
    List<String> lines =
        Files.readAllLines(Path.of("src/test/resources/reference", lesson + ".jsonl"));
    for (int cut = 1; cut <= lines.size(); cut++) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      PerfettoExport.write(Samples.reader(String.join("\n", lines.subList(0, cut))), out);
      assertWellFormed(TraceJson.MAPPER.readTree(out.toByteArray()).get("traceEvents"));
    }
  }

  /** Time never falls, slices nest and end, and each id begins once, before it ends. */
  private static void assertWellFormed(JsonNode events) {
    Map<Integer, Deque<String>> tracks = new HashMap<>();
    Set<String> begun = new HashSet<>();
    Set<String> arrows = new HashSet<>();
    Set<String> lifetimes = new HashSet<>();
    long now = 0;
    for (JsonNode event : events) {
      assertThat(event.get("ts").asLong()).isGreaterThanOrEqualTo(now);
      now = event.get("ts").asLong();
      Deque<String> open =
          tracks.computeIfAbsent(event.get("tid").asInt(), t -> new ArrayDeque<>());
      String name = event.get("name").asText();
      String id = name + event.path("id").asText();
      boolean allowed =
          switch (event.get("ph").asText()) {
            case "B" -> open.offerFirst(name);
            case "E" -> name.equals(open.pollFirst());
            case "s" -> !open.isEmpty() && begun.add(id) && arrows.add(id);
            case "f" -> !open.isEmpty() && arrows.remove(id);
            case "b" -> begun.add(id) && lifetimes.add(id);
            case "e" -> lifetimes.remove(id);
            case "i", "M" -> true;
            default -> false;
          };
      assertThat(allowed).as("%s", event).isTrue();
    }
    assertThat(tracks.values()).allMatch(Deque::isEmpty);
    assertThat(lifetimes).isEmpty();
  }

  @Test
  void aFailedExportLeavesTheOldFile(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("out.json"), "{\"traceEvents\":[]}");
    TraceReader damaged = Samples.reader(Samples.text(sample.lines).replace("\"n\":5", "oops"));

    assertThatThrownBy(
            () ->
                new OutputFile(file, OutputKind.PERFETTO)
                    .write(out -> PerfettoExport.write(damaged, out)))
        .isInstanceOf(StowawayException.class)
        .hasMessageContaining("damaged");

    assertThat(folder.toFile().list()).containsExactly("out.json");
    assertThat(file).hasContent("{\"traceEvents\":[]}");
  }
}
