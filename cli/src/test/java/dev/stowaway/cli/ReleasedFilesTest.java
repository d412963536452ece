package dev.stowaway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stowaway.cli.commands.StowawayCommand;
import dev.stowaway.cli.output.Console;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.traces.format.TraceWriter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

/** Users keep files and scripts from earlier releases. When this fails, fix the code. */
class ReleasedFilesTest {
  private static final Path RELEASED = Path.of("src/test/resources/released");
  private static final Path SECOND = RELEASED.resolve("0.2.0");
  private static final Path TRACE = RELEASED.resolve("version-1.jsonl.gz");

  @TempDir Path folder;

  static Stream<Path> traces() {
    return Stream.of(TRACE, SECOND.resolve("fibers.jsonl.gz"), SECOND.resolve("tasks.jsonl.gz"));
  }

  @ParameterizedTest
  @MethodSource("traces")
  void noFieldOfATraceIsLostInReading(Path trace) throws IOException {
    Path copy = folder.resolve("copy.jsonl");
    try (TraceReader reader = TraceReader.open(trace);
        TraceWriter writer =
            TraceWriter.create(copy.toString(), Files.newOutputStream(copy), reader.header())) {
      for (Entry entry = reader.next(); entry != null; entry = reader.next()) {
        writer.write(entry);
      }
      writer.finish(reader.outcome().orElseThrow());
      assertThat(reader.warnings()).isEmpty();
    }

    List<String> written = Files.readAllLines(copy);
    List<String> released;
    try (InputStream in = new GZIPInputStream(Files.newInputStream(trace))) {
      released = new String(in.readAllBytes(), UTF_8).lines().toList();
    }
    assertThat(written).hasSameSizeAs(released);
    ObjectMapper json = new ObjectMapper();
    for (int i = 0; i < released.size(); i++) {
      assertThat(json.readTree(written.get(i)).properties())
          .containsAll(json.readTree(released.get(i)).properties());
    }
  }

  @ParameterizedTest
  @MethodSource("traces")
  void everyCommandOpensATrace(Path trace) {
    assertThat(
            List.of(
                Invocation.of("replay", trace),
                Invocation.of("replay", "--at", 20, trace),
                Invocation.of("replay", "--scheme", "frame-table", trace),
                Invocation.of("diff", trace, trace),
                Invocation.of("export", trace, "-o", folder.resolve("t.json")),
                Invocation.of("explain", trace, "-o", folder.resolve("t.html"))))
        .allSatisfy(result -> assertThat(result.status()).isZero());
  }

  @Test
  void theProposalsStillPass() {
    Invocation check =
        Invocation.of(
            "check",
            "--scheme",
            RELEASED.resolve("every-key.toml"),
            "--scheme",
            RELEASED.resolve("EveryMethod.java"),
            "--scheme",
            SECOND.resolve("new-keys.toml"),
            "--isa",
            "arm64",
            "lesson:threads",
            "lesson:rethrow",
            "lesson:tail-call");

    assertThat(check.out())
        .as(check.err())
        .containsPattern("frozen +3 +0 ")
        .containsPattern("EveryMethod +3 +0 ")
        .containsPattern("new-keys +3 +0 ");
  }

  @Test
  void aNativeProposalStillPasses() {
    Invocation check =
        Invocation.of(
            "check",
            "--scheme",
            SECOND.resolve("Wrapped.cpp"),
            "--isa=arm64",
            "corpus:cleanup_order");
    assertThat(check.out()).as(check.err()).containsPattern("Wrapped +1 +0 ");
  }

  @Test
  void everyJsonFieldIsStillThere() throws IOException {
    Path file = folder.resolve("out.json");
    Set<String> fields = new TreeSet<>();
    for (String command :
        List.of(
            "run --stats-json OUT lesson:stash",
            "run --stats-json OUT --scheme stock --isa arm64 corpus:cleanup_order",
            "check --json OUT --costs --scheme global --scheme stock --isa arm64 lesson:threads")) {
      Files.deleteIfExists(file);
      Invocation.of(
          Stream.of(command.split(" ")).map(word -> word.equals("OUT") ? file : word).toArray());
      collectFields(command.split(" ")[0], new ObjectMapper().readTree(file.toFile()), fields);
    }
    assertThat(fields).containsAll(Files.readAllLines(SECOND.resolve("json-fields.txt")));
  }

  /** Each field is named with the one that holds it. */
  private static void collectFields(String parent, JsonNode node, Set<String> fields) {
    if (node.isArray()) {
      node.forEach(each -> collectFields(parent, each, fields));
    }
    for (Map.Entry<String, JsonNode> field : node.properties()) {
      fields.add(parent + "." + field.getKey());
      collectFields(field.getKey(), field.getValue(), fields);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"commands.txt", "0.2.0/commands.txt"})
  void everyCommandAndOptionIsStillThere(String list) throws IOException {
    Map<String, CommandLine> commands = StowawayCommand.parser(Console.system()).getSubcommands();

    assertThat(Files.readAllLines(RELEASED.resolve(list)))
        .isNotEmpty()
        .allSatisfy(
            line -> {
              List<String> words = List.of(line.split(" ", -1));
              assertThat(commands).containsKey(words.get(0));
              assertThat(commands.get(words.get(0)).getCommandSpec().optionsMap().keySet())
                  .containsAll(words.subList(1, words.size()));
            });
  }
}
