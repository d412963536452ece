package dev.stowaway.programs.lessons;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.compile.GuestHeader;
import dev.stowaway.programs.compile.ReferenceRun;
import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LessonsTest {
  private static final String ALL = "dev.stowaway.programs.lessons.Lessons#all";
  private static final int LINES_ON_A_SCREEN = 40;
  private static final TestProgram PROGRAM = TestProgram.of("tiny", "int main() {}");
  private static final String PAGE =
      """
      # A title

      Detail: records

      ## Text

      One
      paragraph.

      Another.

      ## Question

      Why?

      ## Choices

      - [ ] No.
        It is
        so.
      - [x] Yes.

      ## Answer

      Because.

      Proof: throw: main throws

      ## Beside tls

      Same.

      ## Beside global

      Not.
      """;

  @ParameterizedTest
  @MethodSource(ALL)
  void theOrdinaryBuildPrintsWhatIsExpectedUnlessMarked(Lesson lesson) {
    // Nothing interrupts a program outside the simulator.
    boolean differs =
        lesson.program().directives().stockDiffers() || lesson.source().contains(GuestHeader.NAME);
    for (Target target : lesson.targets()) {
      Execution run = runOnOwnRuntime(lesson.program(), target);
      assertThat(lesson.program().expectation().orElseThrow().isMetBy(run.stdout(), run.status()))
          .as("%s gave %s", target, run)
          .isEqualTo(!differs);
    }
  }

  @Test
  void theOrdinaryRuntimeSwapsTheExceptionsOfTwoFibers() {
    assertThat(runOnOwnRuntime(Lessons.named("fibers").program(), Target.X86_64).stdout().lines())
        .containsExactly(
            "fiber 1 rethrew the error of fiber 2", "fiber 2 rethrew the error of fiber 1");
  }

  /** A program's own getters take the place of the library's, which use TLS. */
  @Test
  void oneBlockForAllThreadsSwapsTheirExceptions() {
    String oneBlock =
        """
        static void* block[2];
        extern "C" void* __cxa_get_globals() { return block; }
        extern "C" void* __cxa_get_globals_fast() { return block; }
        """;
    TestProgram program = TestProgram.of("one-block", Lessons.named("threads").source() + oneBlock);
    assertThat(runOnOwnRuntime(program, Target.X86_64).stdout().lines())
        .containsExactly(
            "thread 1 rethrew the error of thread 2", "thread 2 rethrew the error of thread 1");
  }

  @ParameterizedTest
  @MethodSource(ALL)
  void aLessonFitsAScreen(Lesson lesson) {
    assertThat(lesson.source().lines()).hasSizeLessThanOrEqualTo(LINES_ON_A_SCREEN);
  }

  @Test
  void lessonsAreNumberedInTheOrderOfTheCourse() {
    assertThat(Lessons.named("first-throw").number()).isEqualTo(1);
    assertThat(Lessons.all().get(4)).returns("stash", Lesson::name).returns(5, Lesson::number);
  }

  @Test
  void anUnknownNameListsTheKnownOnes() {
    assertThatThrownBy(() -> Lessons.named("stach"))
        .isInstanceOf(ProgramException.class)
        .hasMessageContainingAll("'stach'", "first-throw", "stash")
        .hasMessageNotContaining("\n");
  }

  @Test
  void onlySourcesAreFoundByName() {
    Lesson stash = Lessons.named("stash");
    assertThat(Lessons.source(stash.sourceName())).contains(stash.source());
    assertThat(Lessons.source("support/output.cpp").orElseThrow()).contains("int puts(");
    assertThat(Lessons.source("stash.md")).isEmpty();
    assertThat(Lessons.source("support/../stash.cpp")).isEmpty();
  }

  @Test
  void aPageIsSplitIntoItsPartsHoweverItWasSaved() {
    Lesson expected =
        new Lesson(
            3,
            "A title",
            "records",
            "One paragraph.\n\nAnother.",
            "Why?",
            List.of(
                new Lesson.Choice("No.", false, "It is so."), new Lesson.Choice("Yes.", true, "")),
            "Because.",
            List.of(new Lesson.Proof("throw", "main throws")),
            List.of(new Lesson.Contrast("tls", "Same."), new Lesson.Contrast("global", "Not.")),
            PROGRAM);
    assertThat(LessonPage.parse(3, PAGE, PROGRAM)).isEqualTo(expected);
    assertThat(LessonPage.parse(3, "\uFEFF\r\n" + PAGE.replace("\n", " \r\n"), PROGRAM))
        .isEqualTo(expected);
  }

  @Test
  void aPageWithoutAnAnswerIsRefusedByName() {
    assertThatThrownBy(() -> LessonPage.parse(1, PAGE.replace("## Answer", ""), PROGRAM))
        .hasMessageStartingWith("tiny.md is not a lesson");
    assertThatThrownBy(() -> LessonPage.parse(1, PAGE.replace("[ ]", "[x]"), PROGRAM))
        .hasMessageStartingWith("tiny.md has bad choices");
  }

  private static Execution runOnOwnRuntime(TestProgram program, Target target) {
    Build build = Build.standard(target);
    return ReferenceRun.run(new CompilerDriver().compile(program, build), build, "");
  }
}
