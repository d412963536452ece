package dev.stowaway.simulator.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceTextTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          try { try { f(); } catch (A&) {} catch (...) {} } catch (B) {} | A& ... B
          try { g(); } catch (A) { f(); }                               | ``
          try { x = T{1, f()}; } catch (A) {}                           | A
          try { int a[1]{f()}; } catch (A) {}                           | A
          try { g([&] { f(); }); } catch (A) {}                         | ``
          try { g([](int) mutable -> int { f(); }); } catch (A) {}      | ``
          try { g([] { try { f(); } catch (B) {} }); } catch (A) {}     | B
          try { g("}", '}', R"x(})x"); /* } */ f(); } catch (A) {}      | A
          T::T() try : a(1) { f(); } catch (A) {}                       | A
          """)
  void findsTheClausesThatGuardACall(String line, String expected) {
    assertThat(
            new SourceText(List.of(line))
                .clausesNear(1, "f").stream()
                    .map(SourceText.Clause::declaration)
                    .collect(Collectors.joining(" ")))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "void f() noexcept {}, f, true",
    "void f() throw() {}, f, true",
    "void f() { auto g = []() noexcept {}; }, f, false",
    "~T() {}, ~T, true",
    "~T() noexcept(false) {}, ~T, false"
  })
  void knowsWhatMayNotThrow(String line, String name, boolean expected) {
    assertThat(new SourceText(List.of(line)).isNoexcept(1, name)).contains(expected);
  }
}
