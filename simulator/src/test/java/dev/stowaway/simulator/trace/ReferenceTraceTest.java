package dev.stowaway.simulator.trace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.lessons.Lesson;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Targets;
import dev.stowaway.traces.diff.ComparisonResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The lessons run as their approved traces say. {@code -Dapprove} records those again. */
class ReferenceTraceTest {
  private static final Path FOLDER = Path.of("../traces/src/test/resources/reference");
  private static final String ADVICE = "if the change is meant, run scripts/approve-traces";

  @ParameterizedTest
  @MethodSource("dev.stowaway.programs.lessons.Lessons#all")
  void verifiesAndIsRecordedAgainByteForByte(Lesson lesson, @TempDir Path scratch)
      throws IOException {
    Path reference = FOLDER.resolve(lesson.name() + ".jsonl");
    Isa isa = Targets.isaOf(lesson.targets().get(0));
    Path fresh = Traces.record(scratch.resolve("t"), Program.LESSON + lesson.name(), isa, 0);
    if (Boolean.getBoolean("approve")) {
      Files.createDirectories(FOLDER);
      Files.copy(fresh, reference, StandardCopyOption.REPLACE_EXISTING);
    }

    ComparisonResult result = Replay.of(reference).verify();

    assertThat(result.verdict())
        .as("%s; %s", result.lines(), ADVICE)
        .isEqualTo(ComparisonResult.Verdict.SAME);
    assertThat(fresh).as(ADVICE).hasSameBinaryContentAs(reference);
  }
}
