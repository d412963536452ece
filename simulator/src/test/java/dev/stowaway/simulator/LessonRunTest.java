package dev.stowaway.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.programs.lessons.Lesson;
import dev.stowaway.programs.lessons.Lessons;
import dev.stowaway.programs.source.Expectation;
import dev.stowaway.programs.toolchain.Target;
import java.io.ByteArrayOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The bundled binaries, through the public API. */
class LessonRunTest {
  static Stream<Arguments> lessons() {
    return Lessons.all().stream()
        .flatMap(lesson -> lesson.targets().stream().map(target -> Arguments.of(lesson, target)));
  }

  @ParameterizedTest
  @MethodSource("lessons")
  void printsWhatItsHostedBuildPrints(Lesson lesson, Target target) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();

    RunResult result = Simulation.of(lesson.binary(target)).stdout(out).run();

    assertThat(new Expectation(out.toString(UTF_8), result.status()))
        .isEqualTo(lesson.program().expectation().orElseThrow());
    assertThat(result.statistics().throwCount()).isPositive();
  }

  @Test
  void stockRefusesALesson() {
    Simulation stock = Simulation.of(Lessons.named("stash").binary(Target.ARM64)).scheme("stock");

    assertThatThrownBy(stock::run)
        .isInstanceOf(StowawayException.class)
        .hasMessageContainingAll("stash", "no runtime of its own");
  }
}
