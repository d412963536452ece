package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.lessons.Lessons;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.LinkageKind;
import dev.stowaway.programs.toolchain.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code tables}, and what {@code explain} and {@code lessons} do before a browser is needed. */
class TeachingCommandsTest {
  private static final TestProgram NAMES =
      TestProgram.of(
          "names",
          """
          #include <cstdio>
          #include <cstdlib>
          #include <exception>
          #define KEEP __attribute__((noipa))
          KEEP void risky(int n) { if (n > 9) throw n; }
          namespace text {
          struct Parser {
            KEEP int parse(int n) const;
            KEEP int parse(const char* s) const { return std::puts(s); }
            KEEP bool operator<(const Parser&) const { return true; }
          };
          int Parser::parse(int n) const {
            if (n == 5) std::abort();
            try { risky(n); } catch (std::exception&) { return 1; } catch (...) { return 2; }
            return 0;
          }
          template <class T> KEEP T twice(T t) { return t + t; }
          }
          int main(int n, char** words) {
            text::Parser p;
            for (int c; (c = std::getchar()) != EOF;) std::putchar(c + 1);
            return p.parse(n) + p.parse(words[n - 1]) + (p < p) + text::twice(n);
          }
          """);

  @TempDir Path folder;

  private static Path names() {
    return new CompilerDriver()
        .compile(NAMES, Build.standard(Target.X86_64).withLinkage(LinkageKind.DYNAMIC));
  }

  @ParameterizedTest
  @CsvSource({"arm64, in x30, bl", "x86-64, slot [CFA-8], call"})
  void tablesShowsTheSlotTheCallSiteAndItsLandingPad(String isa, String atEntry, String call) {
    List<String> lines =
        Invocation.of("tables", "lesson:stash", "try_update", "--isa", isa).out().lines().toList();

    assertThat(lines.get(0)).isEqualTo("try_update()");
    assertThat(lines.stream().filter(line -> line.startsWith("  0x")).findFirst().orElseThrow())
        .contains(atEntry);
    assertThat(lines)
        .filteredOn(line -> line.endsWith("<update()>"))
        .singleElement()
        .asString()
        .contains("slot [CFA-", " #1 ", call + " ");
    int pad =
        lines.indexOf(
            lines.stream()
                .filter(line -> line.contains("; landing pad of #1: catch (Error)"))
                .findFirst()
                .orElseThrow());
    String address = lines.get(pad + 1).strip().split(" ")[0];
    assertThat(lines)
        .anyMatch(line -> line.startsWith("  #1 ") && line.contains("lands at " + address));
  }

  @Test
  void tablesNamesImportedTypesAndAddsTheColdPart() {
    assertThat(Invocation.of("tables", names(), "text::Parser::parse(int) const").out())
        .containsPattern("catch \\(std::exception\\) \\[selector \\d], catch \\(\\.\\.\\.\\)")
        .contains("__gxx_personality_v0", "_ZNK4text6Parser5parseEi.cold")
        .contains("<__cxa_begin_catch>");
  }

  @Test
  void firmwareHasASymbolAtZeroWhichIsNoInstructionsTarget() throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("f.cpp"), "int main() { try { throw 1; } catch (int) {} }");
    Path page = folder.resolve("page.html");

    String tables = Invocation.of("tables", "--isa=cortex-m", source, "main").out();
    Invocation.of("explain", "--isa=cortex-m", source, "-o", page).assertSaysOnly(0, "wrote");

    assertThat(tables).contains("<__cxa_throw>").doesNotContain("<vectors>");
    assertThat(tables.lines()).filteredOn(line -> line.contains("CFA=")).hasSize(1);
    assertThat(page).content().contains("__cxa_throw").doesNotContain("\"vectors\"");
  }

  @Test
  void afterATailCallTheSlotIsNotSaidToBeTheCallers() {
    Path page = folder.resolve("page.html");
    Invocation.of("explain", "--isa=x86-64", "lesson:tail-call", "-o", page)
        .assertSaysOnly(0, "wrote");

    assertThat(page).content().contains("unlinked, and the slot of __cxa_end_catch at");
  }

  @Test
  void thePageShowsTheOffsetThatTheLessonOnTypesAsksAbout() {
    Path page = folder.resolve("page.html");
    Invocation.of("explain", "lesson:type-matching", "-o", page).assertSaysOnly(0, "wrote");

    assertThat(page).content().contains("is given a base, 4 bytes into the object");
  }

  @Test
  void explainStopsAnEndlessProgram() throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("endless.cpp"),
            """
            void down(int n) { if (n == 0) throw n; down(n - 1); asm volatile(""); }
            int main() { for (;;) try { down(200); } catch (int) {} }
            """);
    Path page = folder.resolve("page.html");

    Invocation run = Invocation.of("explain", source, "--to=50", "-o", page);

    assertThat(run.status()).as(run.err()).isZero();
    assertThat(run.err())
        .contains("The program was stopped")
        .containsPattern("Events 51 to 25\\d{4} are left out");
    assertThat(page).isNotEmptyFile();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "_ZNK4text6Parser5parseEPKc | _ZNK4text6Parser5parseEPKc",
        "text::Parser::parse(char const *) | _ZNK4text6Parser5parseEPKc",
        "Parser::parse | _ZNK4text6Parser5parseEPKc _ZNK4text6Parser5parseEi _ZNK4text6Parser5parseEi.cold",
        "operator< | _ZNK4text6ParserltERKS0_",
        "twice | _ZN4text5twiceIiEET_S1_",
        "text::twice | _ZN4text5twiceIiEET_S1_",
        "text::twice<int> | _ZN4text5twiceIiEET_S1_"
      })
  void tablesTakesANameInAnyUsualSpelling(String name, String symbols) {
    assertThat(
            Invocation.of("tables", names(), name)
                .out()
                .lines()
                .filter(line -> line.startsWith("  symbol "))
                .map(line -> line.substring(line.lastIndexOf(' ') + 1)))
        .containsExactly(symbols.split(" "));
  }

  @Test
  void tablesSuggestsNearNames() {
    Invocation.of("tables", names(), "prase")
        .assertSaysOnly(2, "did you mean", "'text::Parser::parse(int) const'");
    Invocation.of("tables", names(), "puts").assertSaysOnly(2, "shared library");
    Invocation.of("tables", names(), "zzzzzzzz").assertSaysOnly(2, "inlined");
    Invocation.of("tables", names(), "0x10").assertSaysOnly(2, "no function at 0x10");
  }

  @Test
  void lessonsListsTheCourseInOrder() {
    assertThat(Invocation.of("lessons").out())
        .containsSubsequence(
            Lessons.all().stream().map(lesson -> "lesson:" + lesson.name()).toList());
  }

  @Test
  void bothRunsOfAComparisonGetTheArgumentsAndTheInput() throws IOException {
    Path page = folder.resolve("é a.html");
    Invocation.withInput(
            "HAL", "explain", names(), "--scheme=stock", "--scheme=tls", "-o", page, "--", "-x")
        .assertSaysOnly(0, "wrote");

    assertThat(Files.readString(page).split("\"bytes\":\"IBM-x", -1)).hasSize(3);
  }

  @Test
  void aRefusedCommandLeavesTheOldPage() throws IOException {
    Path page =
        Files.writeString(folder.resolve("page.html"), "<!DOCTYPE html><title>Stowaway</title>");
    Path trace = folder.resolve("t.jsonl");
    Invocation.of("run", "--trace", trace, "lesson:stash");

    Invocation.of("explain", "lesson:stash", "--scheme=stock", "-o", page)
        .assertSaysOnly(2, "stock");
    Invocation.of("explain", "lesson:stash", "--from=900", "-o", page)
        .assertSaysOnly(2, "none from 900 on");
    Invocation.of("explain", trace, trace, "--from=900", "-o", page)
        .assertSaysOnly(2, "none from 900 on");
    Invocation.of("explain", trace, "--from=9", "--to=3", "-o", page)
        .assertSaysOnly(2, "rising range");
    Invocation.of("explain", trace, "--scheme=tls", "-o", page)
        .assertSaysOnly(2, "--scheme is for a program");
    Invocation.of("explain", page, "-o", folder.resolve("other.html"))
        .assertSaysOnly(2, "not a trace");
    Invocation.of("explain", trace, "-o", trace).assertSaysOnly(2, "t.jsonl");
    Invocation.of("lessons", "-o", page).assertSaysOnly(2, "cannot make the folder");

    assertThat(page).hasContent("<!DOCTYPE html><title>Stowaway</title>");
    assertThat(Files.readString(trace)).startsWith("{");
  }
}
