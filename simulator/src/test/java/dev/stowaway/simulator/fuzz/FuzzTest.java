package dev.stowaway.simulator.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.simulator.schedule.Schedule;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the fuzz targets without the fuzzer: on its findings, and on seeds, whole and damaged. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FuzzTest {
  private static final Path FINDINGS = Path.of("src/test/resources/fuzz");
  private static final long[] EDGES = {0, 1, -1, 0x7f, 0x80, Integer.MAX_VALUE, Long.MIN_VALUE};

  private static List<ElfImage> programs;

  @BeforeAll
  static void compile() throws IOException {
    programs = SeedPrograms.few();
  }

  static List<Path> findings() throws IOException {
    try (Stream<Path> files = Files.walk(FINDINGS)) {
      return files
          .filter(file -> Files.isRegularFile(file) && !file.getParent().equals(FINDINGS))
          .sorted()
          .toList();
    }
  }

  /** A finding lies in the folder of its target. */
  @ParameterizedTest
  @MethodSource
  void findings(Path finding) throws IOException {
    FuzzTarget target = FuzzTarget.all().get(finding.getParent().getFileName().toString());
    byte[] input = Files.readAllBytes(finding);
    assertThatCode(() -> Judge.run(target, input)).doesNotThrowAnyException();
  }

  /** An input for a trace or a machine takes as long as a hundred for a table. */
  static Stream<Arguments> damageIsNamed() {
    return FuzzTarget.all().entrySet().stream()
        .map(
            each ->
                arguments(each.getKey(), each.getKey().matches("trace|events|loader") ? 20 : 500));
  }

  @ParameterizedTest
  @MethodSource
  void damageIsNamed(String name, int rounds) throws IOException {
    FuzzTarget target = FuzzTarget.all().get(name);
    List<byte[]> seeds = target.seeds(programs);
    assertThat(seeds)
        .isNotEmpty()
        .allSatisfy(seed -> assertThat(Judge.run(target, seed)).isEmpty());
    Random random = new Random(0);
    for (int round = 0; round < rounds; round++) {
      byte[] damaged = mutate(seeds.get(round % seeds.size()), random);
      assertThatCode(() -> Judge.run(target, damaged))
          .as("round %d", round)
          .doesNotThrowAnyException();
    }
  }

  private static byte[] mutate(byte[] seed, Random random) {
    byte[] bytes = seed.clone();
    for (int left = 1 + random.nextInt(2 + bytes.length / 256); left > 0; left--) {
      long value = random.nextBoolean() ? random.nextLong() : EDGES[random.nextInt(EDGES.length)];
      int place = random.nextInt(bytes.length);
      int width = Math.min(1 << random.nextInt(4), bytes.length - place);
      for (int i = 0; i < width; i++) {
        bytes[place + i] = (byte) (value >> i * Byte.SIZE);
      }
    }
    return bytes;
  }

  @Test
  void theJudgeAllowsOnlyANamedError() {
    assertThat(judge(() -> Schedule.parse("?"))).singleElement().asString().contains("not a token");
    assertThatThrownBy(() -> judge(() -> Integer.parseInt("?")))
        .isInstanceOf(NumberFormatException.class);
    assertThatThrownBy(() -> judge(() -> Judge.printable("\033[2J")))
        .hasMessageContaining("terminal");
    assertThatThrownBy(
            () ->
                judge(
                    () -> {
                      throw new StowawayException("two\nlines");
                    }))
        .hasMessage("the message is not one line");
    assertThatThrownBy(
            () -> judge(() -> IntStream.range(0, 260).forEach(i -> ByteBuffer.allocate(1 << 20))))
        .hasMessageContaining("took 260 MiB");
  }

  private static List<String> judge(Judge.Attempt work) {
    FuzzTarget target =
        new FuzzTarget() {
          @Override
          public List<byte[]> seeds(List<ElfImage> unused) {
            return List.of();
          }

          @Override
          public void read(byte[] input, Judge judge) throws IOException {
            work.run();
          }
        };
    return Judge.run(target, new byte[0]);
  }
}
