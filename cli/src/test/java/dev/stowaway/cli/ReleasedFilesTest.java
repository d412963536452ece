package dev.stowaway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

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
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** Users keep files and scripts from earlier releases. When this fails, fix the code. */
class ReleasedFilesTest {
  private static final Path RELEASED = Path.of("src/test/resources/released");
  private static final Path TRACE = RELEASED.resolve("version-1.jsonl.gz");

  @TempDir Path folder;

  @Test
  void noFieldOfTheTraceIsLostInReading() throws IOException {
    Path copy = folder.resolve("copy.jsonl");
    try (TraceReader reader = TraceReader.open(TRACE);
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
    try (InputStream in = new GZIPInputStream(Files.newInputStream(TRACE))) {
      released = new String(in.readAllBytes(), UTF_8).lines().toList();
    }
    assertThat(written).hasSameSizeAs(released);
    ObjectMapper json = new ObjectMapper();
    for (int i = 0; i < released.size(); i++) {
      assertThat(json.readTree(written.get(i)).properties())
          .containsAll(json.readTree(released.get(i)).properties());
    }
  }

  @Test
  void everyCommandOpensTheTrace() {
    assertThat(
            List.of(
                Invocation.of("replay", TRACE),
                Invocation.of("replay", "--at", 20, TRACE),
                Invocation.of("replay", "--scheme", "tls", TRACE),
                Invocation.of("diff", TRACE, TRACE),
                Invocation.of("export", TRACE, "-o", folder.resolve("t.json")),
                Invocation.of("explain", TRACE, "-o", folder.resolve("t.html"))))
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
            "--isa",
            "arm64",
            "lesson:threads",
            "lesson:rethrow",
            "lesson:tail-call");

    assertThat(check.out())
        .as(check.err())
        .containsPattern("frozen +3 +0 ")
        .containsPattern("EveryMethod +3 +0 ");
  }

  @Test
  void everyCommandAndOptionIsStillThere() throws IOException {
    Map<String, CommandLine> commands = StowawayCommand.parser(Console.system()).getSubcommands();

    assertThat(Files.readAllLines(RELEASED.resolve("commands.txt")))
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
