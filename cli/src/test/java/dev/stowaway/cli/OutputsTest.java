package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.Limits;
import dev.stowaway.simulator.run.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutputsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "run --trace OUT lesson:stash",
        "run --stats-json OUT lesson:stash",
        "check --json OUT lesson:stash",
        "explore -o OUT lesson:stash",
        "explain -o OUT lesson:stash",
        "explain -o OUT TRACE",
        "export -o OUT TRACE"
      })
  void noCommandReplacesASourceAProposalOrAProgram(String line) throws IOException {
    Path trace = folder.resolve("t.jsonl");
    Invocation.of("run", "--trace", trace, "lesson:stash");
    Program lesson =
        Program.locate("lesson:stash", Optional.empty(), Optional.empty(), Limits.DEFAULT);

    for (Path work :
        List.of(
            Files.writeString(folder.resolve("main.cpp"), "int main() {}"),
            Files.writeString(folder.resolve("mine.toml"), "base = 'tls'"),
            Files.copy(lesson.binary(), folder.resolve("main")))) {
      byte[] before = Files.readAllBytes(work);
      Object[] words =
          Stream.of(line.split(" "))
              .map(word -> word.equals("OUT") ? work : word.equals("TRACE") ? trace : word)
              .toArray();

      Invocation.of(words).assertSaysOnly(line.startsWith("run") ? 125 : 2, work + " is ");
      assertThat(work).hasBinaryContent(before);
    }
  }
}
