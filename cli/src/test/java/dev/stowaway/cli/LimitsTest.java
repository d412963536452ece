package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.Limit;
import dev.stowaway.programs.toolchain.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class LimitsTest {
  private final Path program = Unruly.on(Target.ARM64);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "--max-memory, 32M, 32 MiB, allocate, 10, -1",
    "--max-threads, 4, 4 threads, threads, 3, 4",
    "--max-output, 1k, 1 KiB, print, 64, -1",
    "--max-walk-depth, 50, 50 frames, deep, 40, 50"
  })
  void aRunEndsAtALimitAndNamesItsOption(
      String option, String value, String words, String mode, int within, int beyond) {
    assertThat(Invocation.of("run", option, value, program, mode, within).status()).isZero();

    Path trace = folder.resolve("t.jsonl");
    Invocation run = Invocation.of("run", "--trace", trace, option, value, program, mode, beyond);
    assertThat(run.err()).containsSubsequence("limit of " + words, "raise " + option);
    assertThat(run.status()).isEqualTo(124);

    Invocation replay = Invocation.of("replay", "--verify", trace);
    assertThat(replay.out()).contains("limit of " + words, "it verifies");
    assertThat(replay.status()).isEqualTo(3);
  }

  @Test
  void aTraceRaisesNoLimitUnlessItsReaderDoes() throws IOException {
    Path trace = folder.resolve("t.jsonl");
    assertThat(Invocation.of("run", program, "reserve", 5000).status()).isEqualTo(1);
    assertThat(
            Invocation.of("run", "--trace", trace, "--max-memory=6G", program, "reserve", 5000)
                .status())
        .isZero();

    Invocation.of("replay", "--verify", trace).assertSaysOnly(2, "--max-memory 6G", "cannot raise");
    Invocation.of("replay", "--scheme", "tls", trace).assertSaysOnly(2, "cannot raise");
    assertThat(Invocation.of("replay", "--verify", "--max-memory", "6G", trace).out())
        .startsWith("Verified");

    Files.writeString(trace, Files.readString(trace).replace("\"6G\"", "\"-1\""));
    Invocation.of("replay", "--verify", trace).assertSaysOnly(2, "header is damaged");
  }

  @Test
  void checkAndExploreKeepToTheSameOptions() throws IOException {
    Path json = folder.resolve("check.json");
    Invocation check =
        Invocation.of(
            "check",
            "--scheme=ra-slot",
            "--isa=arm64",
            "--max-output=5",
            "--json",
            json,
            "lesson:stash");
    assertThat(check.status()).isEqualTo(3);
    assertThat(json).content().contains("raise --max-output", "--max-output=5 lesson:stash");

    Invocation explore = Invocation.of("explore", "--max-threads=1", "lesson:threads");
    assertThat(explore.out() + explore.err()).contains("raise --max-threads");
    assertThat(explore.status()).isNotZero();
  }

  @Test
  void everyCommandThatReadsAProgramLimitsItsSize() {
    String option = "--max-program-size=1K";
    String[] words = {"over the limit of 1 KiB", "raise --max-program-size"};
    Path trace = folder.resolve("t.jsonl");
    Invocation.of("run", "--trace", trace, "lesson:stash");

    Invocation.of("run", option, program).assertSaysOnly(125, words);
    Invocation.of("check", option, program).assertSaysOnly(2, words);
    Invocation.of("explore", option, program).assertSaysOnly(2, words);
    Invocation.of("explain", option, program, "-o", folder.resolve("p")).assertSaysOnly(2, words);
    Invocation.of("tables", option, program, "main").assertSaysOnly(2, words);
    Invocation.of("replay", option, "--verify", trace).assertSaysOnly(2, words);
    Invocation.of("run", "--max-program-size=1M", Unruly.dynamic(), "deep", 0)
        .assertSaysOnly(124, "libstdc++", "raise --max-program-size");
  }

  @Test
  void everyCommandThatReadsATraceLimitsItsLines() throws IOException {
    Path trace = folder.resolve("t.jsonl");
    Path out = folder.resolve("out");
    Invocation.of("run", "--trace", trace, "lesson:stash");
    Files.writeString(trace, " ".repeat(8 << 20) + Files.readString(trace));

    for (List<?> command :
        List.of(
            List.of("replay", trace),
            List.of("replay", "--verify", trace),
            List.of("diff", trace, trace),
            List.of("export", trace, "-o", out),
            List.of("explain", trace, trace, "-o", folder.resolve("page")))) {
      Invocation.of(command.toArray()).assertSaysOnly(2, "8 MiB", "raise --max-trace-line");
      Object[] raised = Stream.concat(command.stream(), Stream.of("--max-trace-line=9M")).toArray();
      assertThat(Invocation.of(raised).status()).as("%s", command).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--max-memory, 0", "--max-memory, 1.5G", "--max-memory, 999999999999999999T",
    "--max-threads, 1K", "--max-program-size, 2G", "--max-walk-depth, -1"
  })
  void aBadValueIsToldTheRange(String option, String value) {
    Invocation.of("run", option + "=" + value, program).assertSaysOnly(125, option, "from 1 to");
  }

  @ParameterizedTest
  @EnumSource
  void theHelpAndTheManualGiveEachDefault(Limit limit) throws IOException {
    String usual = limit.format(limit.usual());
    assertThat(Invocation.of("replay", "--help").out().replaceAll("\\s+", " "))
        .containsPattern(limit.option() + "=[^=]* Default: " + usual + "\\b");
    assertThat(Files.readString(Path.of("../docs/limits.md")))
        .containsPattern("`" + limit.option() + "` \\| " + usual + "\\b");
  }
}
