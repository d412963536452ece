package dev.stowaway.programs.corpus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.compile.ReferenceRun;
import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Holds every expected file against the program's own runtime. */
class CorpusTest {
  private final CompilerDriver driver = new CompilerDriver();

  @Test
  void everyProgramSaysWhatItShowsAndWhatItPrints() {
    assertThat(Corpus.programs())
        .hasSizeGreaterThanOrEqualTo(90)
        .allSatisfy(
            program -> {
              assertThat(program.source()).matches("(?s)// (?!\\w+: ).*");
              assertThat(program.expectation()).as(program.name()).isPresent();
            });
  }

  @TestFactory
  List<DynamicTest> ownRuntimeAgreesUnlessMarked() {
    ExecutorService pool = Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
    List<DynamicTest> tests = Matrix.selected().stream().map(c -> start(pool, c)).toList();
    pool.shutdown();
    return tests;
  }

  private DynamicTest start(ExecutorService pool, Matrix.Case testCase) {
    TestProgram program = testCase.program();
    Build build = testCase.build();
    Future<Execution> run =
        pool.submit(() -> ReferenceRun.run(driver.compile(program, build), build, program.stdin()));
    return dynamicTest(
        testCase.toString(),
        () ->
            assertThat(
                    program
                        .expectation()
                        .orElseThrow()
                        .isMetBy(run.get().stdout(), run.get().status()))
                .as("%s meets its expected file with %s", testCase, run.get())
                .isEqualTo(!program.directives().stockDiffers()));
  }
}
