package dev.stowaway.traces.names;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LabelTest {
  private static final String STRING = "std::basic_string<char, std::char_traits<char>>";

  @Test
  void aShortNameStaysWhole() {
    assertThat(Label.of("std::vector<int>::at(unsigned long)").brief())
        .isEqualTo("std::vector<int>::at(unsigned long)");
  }

  @Test
  void templateArgumentsGoBeforeParameters() {
    assertThat(Label.of("Table<" + STRING + ">::find(int) const").brief())
        .isEqualTo("Table<…>::find(int) const");
    assertThat(Label.of("parse(char const*, unsigned long, Options const&, bool)").brief())
        .isEqualTo("parse(…)");
  }

  @Test
  void theBracketsOfAnOperatorAreNoBrackets() {
    assertThat(Label.of("Table<" + STRING + ">::operator<<(int)").brief())
        .isEqualTo("Table<…>::operator<<(int)");
    assertThat(Label.of("Table<" + STRING + ">::operator->()").brief())
        .isEqualTo("Table<…>::operator->()");
  }

  @Test
  void anEmptiedReturnTypeGoes() {
    assertThat(
            Label.of("decltype(fp()) detail::Scope<" + STRING + ">::restore<" + STRING + ">(Work)")
                .brief())
        .isEqualTo("detail::Scope<…>::restore<…>(…)");
  }

  @Test
  void aLongPlainNameKeepsItsEnd() {
    assertThat(Label.of("scope::".repeat(20) + "run()").brief())
        .hasSize(44)
        .startsWith("…")
        .endsWith("::run()");
  }
}
