package dev.stowaway.simulator.check;

import static dev.stowaway.simulator.check.Verdict.FAIL;
import static dev.stowaway.simulator.check.Verdict.INCONCLUSIVE;
import static dev.stowaway.simulator.check.Verdict.NOT_APPLICABLE;
import static dev.stowaway.simulator.check.Verdict.PASS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.Build;
import dev.stowaway.programs.CompilerDriver;
import dev.stowaway.programs.Corpus;
import dev.stowaway.programs.Target;
import dev.stowaway.programs.TestProgram;
import dev.stowaway.programs.lessons.Lessons;
import dev.stowaway.simulator.proposal.Proposals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckTest {
  private static final Conditions TIGHT =
      new Conditions(20_000_000, Duration.ofMinutes(5), 0, Optional.empty(), List.of());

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
    Selection selection = new Selection(List.of(), List.of(Isa.ARM64), List.of(), target -> false);

    assertThat(selection.subjects()).hasSameSizeAs(Lessons.all()).allMatch(Subject::isFreestanding);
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
