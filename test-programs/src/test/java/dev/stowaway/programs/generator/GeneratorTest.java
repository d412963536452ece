package dev.stowaway.programs.generator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.compile.ReferenceRun;
import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.toolchain.Build;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class GeneratorTest {
  private static final List<GeneratedProgram> SAMPLE =
      LongStream.range(0, 200).mapToObj(Generator::generate).toList();

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("stowaway.seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void outputDependsOnNoCompilerLevelOrIsa(long seed) {
    GeneratedProgram program = Generator.generate(seed);
    Execution first = run(program, "x86-64,gcc,O2,static");
    assertThat(first.status()).isZero();
    assertThat(first.stdout()).contains("caught").endsWith("uncaught 0, current none\n");
    assertThat(run(program, "arm64,gcc,O0,static")).isEqualTo(first);
    assertThat(run(program, "arm64,clang,O2,static")).isEqualTo(first);
  }

  @Test
  void aSeedDecidesTheProgram() {
    assertThat(Generator.generate(7).source()).isEqualTo(SAMPLE.get(7).source());
    assertThat(SAMPLE).extracting(GeneratedProgram::body).doesNotHaveDuplicates();
  }

  @Test
  void everyKindOfStatementOccursAndOnlyWhereItMay() {
    assertThat(SAMPLE).allMatch(GeneratedProgram::isWellFormed);
    assertThat(SAMPLE.stream().flatMap(GeneratorTest::actions).<Class<?>>map(Object::getClass))
        .contains(Statement.Action.class.getPermittedSubclasses());
  }

  @Test
  void classesHaveVirtualOrAmbiguousBasesButNeverBoth() {
    assertThat(
            SAMPLE.stream()
                .map(GeneratedProgram::classes)
                .flatMap(all -> all.stream().map(type -> kindOf(type, all))))
        .containsOnly("", "virtual", "ambiguous");
  }

  private static String kindOf(ClassType type, List<ClassType> all) {
    return (type.virtualBases(all).isEmpty() ? "" : "virtual")
        + (type.hasAmbiguousBase(all) ? "ambiguous" : "");
  }

  @Test
  void aDestructorMayNotRethrowFromOutside() {
    List<Statement> rethrow = List.of(new Statement(1, new Statement.Rethrow(), List.of()));
    Statement inScope = new Statement(2, new Statement.Guard(), List.of(rethrow, List.of()));
    Statement inDestructor = new Statement(2, new Statement.Guard(), List.of(List.of(), rethrow));
    assertThat(inScope.isWellFormed(true)).isTrue();
    assertThat(inScope.isWellFormed(false)).isFalse();
    assertThat(inDestructor.isWellFormed(true)).isFalse();
  }

  @Test
  void shrinkingLeavesARethrowAndItsHandler() {
    GeneratedProgram large = SAMPLE.stream().filter(GeneratorTest::rethrows).findFirst().get();
    GeneratedProgram small = Shrinker.shrink(large, GeneratorTest::rethrows);
    assertThat(large.size()).isGreaterThan(20);
    assertThat(actions(small))
        .hasExactlyElementsOfTypes(Statement.Try.class, Statement.Rethrow.class);
    assertThat(small.classes()).allMatch(type -> type.bases().isEmpty());
    assertThat(run(small, "arm64,gcc,O0,static").status()).isZero();
  }

  private static boolean rethrows(GeneratedProgram program) {
    return actions(program).anyMatch(Statement.Rethrow.class::isInstance);
  }

  private static Stream<Statement.Action> actions(GeneratedProgram program) {
    return program.body().stream().flatMap(s -> s.flattened().stream()).map(Statement::action);
  }

  private static Execution run(GeneratedProgram program, String label) {
    Build build = Build.parse(label);
    return ReferenceRun.run(
        new CompilerDriver().compile(program.toTestProgram(), build), build, "");
  }
}
