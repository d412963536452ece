package dev.stowaway.simulator.check;

import static dev.stowaway.simulator.check.Verdict.FAIL;
import static dev.stowaway.simulator.check.Verdict.INCONCLUSIVE;
import static dev.stowaway.simulator.check.Verdict.NOT_APPLICABLE;
import static dev.stowaway.simulator.check.Verdict.PASS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.lessons.Lessons;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.proposal.Proposals;
import dev.stowaway.simulator.run.SchemeChoice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckTest {
  private static final Conditions TIGHT = new Conditions(20_000_000, Duration.ofMinutes(5), 0);

  @TempDir Path folder;

  @Test
  void withNoExpectedFileStockIsTheOracle() throws IOException {
    Path binary = copy(Corpus.named("handler_reads_stack_argument"), "many.elf");

    List<Result> results = check(binary, "ra-slot", "caller-frame", "stock");

    assertThat(results).extracting(Result::verdict).containsExactly(PASS, FAIL, PASS);
    assertThat(results.get(1).explanation()).contains("where stock has \"sum 45\"");
    assertThat(results.get(1).subject().name()).isEqualTo("many");
  }

  @Test
  void aBinaryTakesItsInputAndExpectedOutputFromBesideIt() throws IOException {
    TestProgram program = Corpus.named("stdin_lines");
    copy(program, "lines");
    Files.writeString(
        folder.resolve("lines.expected"), program.expectation().orElseThrow().stdout() + "exit=3");
    assertThat(check(folder, "tls")).extracting(Result::verdict).containsExactly(FAIL);

    Files.writeString(folder.resolve("lines.stdin"), program.stdin());
    Result result = check(folder, "tls").get(0);

    assertThat(result.verdict()).isEqualTo(PASS);
    assertThat(result.command()).endsWith("lines < " + folder.resolve("lines.stdin"));
  }

  @Test
  void aSpinningProgramIsInconclusiveEvenIfItsOutputIsRight() throws IOException {
    Path binary =
        copy(TestProgram.of("spin", "volatile int n; int main() { for (;;) n = 1; }"), "spin");

    assertThat(check(binary, "ra-slot", "stock"))
        .extracting(Result::verdict)
        .containsOnly(INCONCLUSIVE);

    Files.writeString(folder.resolve("spin.expected"), "exit=124");
    Result result = check(binary, "ra-slot").get(0);
    assertThat(result.verdict()).isEqualTo(INCONCLUSIVE);
    assertThat(result.reason()).contains("budget of 20000000 instructions");
  }

  @Test
  void aBuildThatTheProgramRulesOutIsNotApplicable() {
    assertThat(check("corpus:pac_ret_tail_call", "ra-slot"))
        .extracting(Result::verdict)
        .containsExactly(NOT_APPLICABLE);
  }

  @Test
  void withNoCompilerTheLessonsStandInForTheCorpus() {
    Selection selection =
        new Selection(List.of(), List.of(Isa.ARM64), List.of(), Limits.DEFAULT, target -> false);

    assertThat(selection.subjects())
        .hasSameSizeAs(
            Lessons.all().stream().filter(each -> each.targets().contains(Target.ARM64)).toList())
        .allMatch(Subject::isFreestanding);
    assertThat(selection.notes()).singleElement().asString().contains("no C++ compiler", "lessons");
  }

  @Test
  void eachBuildIsARow() {
    List<Build> builds =
        List.of(Build.parse("arm64,gcc,O2,static"), Build.parse("x86-64,clang,O0,dynamic"));

    assertThat(Selection.of(List.of("corpus:cleanup_order"), List.of(), builds).subjects())
        .extracting(Subject::buildLabel)
        .containsExactly("arm64", "x86-64,clang,O0,dynamic");
  }

  @Test
  void aSourceAndItsBinaryAreToldApart() throws IOException {
    Path binary = copy(Corpus.named("cleanup_order"), "same");
    Path source = Files.writeString(folder.resolve("same.cpp"), "int main() {}");

    assertThat(Selection.of(List.of(folder.toString()), List.of(Isa.X86_64), List.of()).subjects())
        .extracting(Subject::name)
        .containsExactly(binary.toString(), source.toString());
  }

  @Test
  void aBlockedWalkNamesTheSettingThatPassesIt() {
    Result result = check("corpus:no_unwind_info_callback", "ra-slot-literal").get(0);
    SchemeChoice blind = SchemeChoice.builtin("ra-slot", Map.of("scan-stack", "off"));
    Result warned =
        new Check(List.of(blind), Conditions.DEFAULT, 1)
            .run(List.of(result.subject()), () -> {})
            .get(0);

    assertThat(warned.warnings()).singleElement().asString().endsWith("scan-stack=on");
  }

  @ParameterizedTest
  @ValueSource(strings = {"generated_code_callback", "threads_rethrow_in_handlers"})
  void aRunDoesNotDependOnTheRunsBeforeItInItsRow(String name) {
    Result alone = check("corpus:" + name, "global").get(0);
    Result last = check("corpus:" + name, "ra-slot-literal", "below-stack", "global").get(2);

    assertThat(last)
        .usingRecursiveComparison()
        .ignoringFields("subject", "scheme")
        .isEqualTo(alone);
  }

  /** On x86-64 a fault reloads a saved state of the CPU, which must outlive the first run. */
  @Test
  void everyRunOfARowSurvivesADivisionByZero() throws IOException {
    String source =
        "volatile int zero, one = 1; int main() { try { throw 1; } catch (int) {} return one / zero; }";
    Path binary = copy(TestProgram.of("divide", source), "divide");

    assertThat(check(binary, "ra-slot", "tls", "global", "thread-table"))
        .allMatch(result -> result.verdict() == PASS && result.status().orElseThrow() == 128 + 8);
  }

  @Test
  void aSchemeThatNeverReturnsEndsTheCheck() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("Stuck.java"),
            """
            import dev.stowaway.unwinder.scheme.*;
            import java.util.function.LongPredicate;
            class Stuck implements Scheme {
              public void stash(Port port, Frame frame, long record) { stall(); }
              public long find(Port port, LongPredicate wanted) { return 0; }
              public long restore(Port port, LongPredicate wanted) { return 0; }
              void stall() { new java.util.concurrent.CompletableFuture<>().join(); }
            }
            """);
    Conditions brief = new Conditions(TIGHT.budget(), Duration.ofSeconds(3), 0);
    Check check = new Check(List.of(Proposals.choose(file.toString(), Map.of())), brief, 1);
    Selection stash = Selection.of(List.of("lesson:stash"), List.of(Isa.ARM64), List.of());

    assertThatThrownBy(() -> check.run(stash.subjects(), () -> {}))
        .hasMessageContaining("Stuck.java did not return within the timeout, on stash");
  }

  private Path copy(TestProgram program, String name) throws IOException {
    Path binary = new CompilerDriver().compile(program, Build.standard(Target.X86_64));
    return Files.copy(binary, folder.resolve(name));
  }

  private static List<Result> check(Object path, String... schemes) {
    Selection selection = Selection.of(List.of(path.toString()), List.of(Isa.X86_64), List.of());
    return new Check(Proposals.chooseAll(List.of(schemes), Map.of()), TIGHT, 1)
        .run(selection.subjects(), () -> {});
  }
}
