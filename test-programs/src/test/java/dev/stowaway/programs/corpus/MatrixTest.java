package dev.stowaway.programs.corpus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.LinkageKind;
import dev.stowaway.programs.toolchain.Toolchain;
import java.util.List;
import org.junit.jupiter.api.Test;

class MatrixTest {
  private final List<Matrix.Case> standard = Matrix.standard();

  @Test
  void standardCoversEveryProgramAndEveryKindOfBuild() {
    List<Build> builds = standard.stream().map(Matrix.Case::build).toList();
    assertThat(standard)
        .extracting(c -> c.program().name())
        .containsAll(Corpus.programs().stream().map(TestProgram::name).toList());
    assertThat(builds).extracting(Build::toolchain).contains(Toolchain.values());
    assertThat(builds).extracting(Build::linkage).contains(LinkageKind.values());
    assertThat(builds).extracting(Build::optimisation).contains("-O0", "-O2", "-Os");
    assertThat(builds).flatExtracting(Build::extraFlags).contains("-mbranch-protection=pac-ret");
  }

  @Test
  void aPlainProgramHasSevenBuilds() {
    assertThat(labels("cleanup_order"))
        .hasSize(7)
        .contains(
            "arm64,gcc,O0,static",
            "arm64,gcc,O2,static",
            "x86-64,gcc,O0,static",
            "x86-64,gcc,O2,static",
            "arm,gcc,O2,static",
            "cortex-m,gcc,O2,static");
  }

  @Test
  void directivesNarrowTheBuilds() {
    assertThat(labels("pac_ret_b_key")).isNotEmpty().allMatch(l -> l.matches("arm64,.*,O2,.*"));
    assertThat(labels("dlopen_throws")).isNotEmpty().allMatch(l -> l.contains("dynamic"));
  }

  @Test
  void fullIncludesStandard() {
    assertThat(Matrix.full().stream().map(Matrix.Case::toString).toList())
        .containsAll(standard.stream().map(Matrix.Case::toString).toList());
  }

  @Test
  void labelsParseBack() {
    standard.forEach(c -> assertThat(Build.parse(c.build().label())).isEqualTo(c.build()));
    assertThatThrownBy(() -> Build.parse("arm64")).hasMessageContaining("ISA,TOOLCHAIN");
    assertThatThrownBy(() -> Build.parse("arm64,gcc,O9,static")).hasMessageContaining("-O9");
    assertThatThrownBy(() -> Build.parse("arm64,gcc,O2,static,-B.")).hasMessageContaining("-B.");
  }

  private List<String> labels(String name) {
    return standard.stream()
        .filter(c -> c.program().name().equals(name))
        .map(c -> c.build().label())
        .toList();
  }
}
