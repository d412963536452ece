package dev.stowaway.programs.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TestProgramTest {
  private static final String SOURCE =
      """
      // flags: -Os -fno-omit-frame-pointer
      /* A block comment
         of two lines. */
      #include <cstdio>
      // isa: arm64
      // library: libstdc++
      // stock: differs
      // limit: reads the slot
      int main() {}
      // flags: below the first declaration, this is prose
      """;

  @TempDir Path folder;

  @Test
  void readsDirectivesBeforeTheFirstDeclaration() {
    TestProgram program = TestProgram.of("p", SOURCE);
    assertThat(program.directives().flags()).containsExactly("-Os", "-fno-omit-frame-pointer");
    assertThat(program.directives().stockDiffers()).isTrue();
    assertThat(program.directives().limit()).contains("reads the slot");
    assertThat(program.defaultBuild(Target.ARM64)).contains(Build.parse("arm64,gcc,Os,static"));
    assertThat(program.defaultBuild(Target.X86_64)).isEmpty();
  }

  @Test
  void filesSavedOnWindowsMeanTheSame() throws IOException {
    Files.writeString(folder.resolve("p.expected"), windows("one\ntwo\nexit=3\n"));
    TestProgram program =
        TestProgram.read(Files.writeString(folder.resolve("p.cpp"), windows(SOURCE)));
    assertThat(program.directives()).isEqualTo(TestProgram.of("p", SOURCE).directives());
    assertThat(program.expectation().orElseThrow().isMetBy("one\ntwo\n", 3)).isTrue();
  }

  @Test
  void anExpectationNoticesLinesSpacesAndStatus() {
    Expectation expectation = Expectation.parse("p.expected", "one\ntwo\nexit=3\n");
    assertThat(expectation).isEqualTo(new Expectation("one\ntwo\n", 3));
    assertThat(expectation.isMetBy("one\ntwo\n", 0)).isFalse();
    assertThat(expectation.isMetBy("two\none\n", 3)).isFalse();
    assertThat(expectation.isMetBy("one \ntwo\n", 3)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-fplugin=x.so",
        "-fpass-plugin=x.so",
        "-B.",
        "-specs=x",
        "-Wl,-Map=x",
        "-Wp,-MD,x",
        "@x",
        "-o",
        "-include",
        "-Xclang",
        "-wrapper",
        "-fuse-ld=x",
        "-fprofile-use=x",
        "-I/",
        "x.cpp"
      })
  void refusesFlagsThatNameFilesOrPrograms(String flag) {
    assertThatThrownBy(() -> TestProgram.of("p", "// Shows.\n// flags: -O2 " + flag))
        .isInstanceOf(ProgramException.class)
        .hasMessageStartingWith("p.cpp:2: '" + flag + "' is not an allowed");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "isa: mips",
        "library: stl",
        "compiler: cl",
        "stock: same",
        "link: ../x",
        "Flags: -B.",
        "ISA: mips",
        "on mips: stock: differs",
        "on arm: flags: -O2"
      })
  void refusesUnknownValuesWithTheirLine(String directive) {
    assertThatThrownBy(() -> TestProgram.of("p", "// " + directive))
        .hasMessageStartingWith("p.cpp:1: ");
  }

  @Test
  void namesTheFileThatIsMissingOrWrong() throws IOException {
    Path source = folder.resolve("p.cpp");
    assertThatThrownBy(() -> TestProgram.read(source)).hasMessageContaining("p.cpp is not a file");
    Files.writeString(source, "");
    Files.writeString(folder.resolve("p.expected"), "output\n");
    assertThatThrownBy(() -> TestProgram.read(source))
        .hasMessageContaining("p.expected gives no exit status");
  }

  @Test
  void inputAndOutputAreBytes() throws IOException {
    String input = "\u00ef\u00bb\u00bfcaf\u00e9\r\n\0";
    Files.writeString(folder.resolve("p.stdin"), input, ISO_8859_1);
    Files.writeString(folder.resolve("p.expected"), "caf\u00e9\r\nexit=0\r\n", ISO_8859_1);
    TestProgram program = TestProgram.read(Files.createFile(folder.resolve("p.cpp")));

    assertThat(program.stdin()).isEqualTo(input);
    assertThat(program.expectation().orElseThrow().isMetBy("caf\u00e9\n", 0)).isTrue();
    assertThat(program.expectation().orElseThrow().isMetBy("caf\u00e8\n", 0)).isFalse();
  }

  @Test
  void aByteOrderMarkThatTheProgramPrintsMustBeExpected() {
    String marked = "\u00ef\u00bb\u00bfone\n";
    assertThat(Expectation.parse("p", marked + "exit=0").isMetBy(marked, 0)).isTrue();
    assertThat(Expectation.parse("p", "one\nexit=0").isMetBy(marked, 0)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"v1.2, v1.2.expected", "a.out, a.expected", "p, p.EXPECTED", "p.cpp, p.cpp.Expected"})
  void findsAnExpectedFileUnderEachOfItsNames(String program, String expected) throws IOException {
    Files.writeString(folder.resolve("v1.expected"), "exit=1");
    Files.writeString(folder.resolve(expected), "exit=7");
    assertThat(TestProgram.expectationBeside(folder.resolve(program)))
        .contains(new Expectation("", 7));
  }

  @Test
  void aSidecarThatIsAmbiguousOrABrokenLinkIsRefused() throws IOException {
    Files.createFile(folder.resolve("p.STDIN"));
    Files.createFile(folder.resolve("p.Stdin"));
    Files.createSymbolicLink(folder.resolve("p.expected"), folder.resolve("gone"));

    assertThatThrownBy(() -> TestProgram.stdinBeside(folder.resolve("p")))
        .hasMessageContaining("both p.STDIN and p.Stdin");
    assertThatThrownBy(() -> TestProgram.expectationBeside(folder.resolve("p")))
        .hasMessageContaining("p.expected is not a file");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "UTF-16LE", "x-UTF-16LE-BOM", "UTF-32"})
  void namesAWideEncodingAsTheCause(String encoding) throws IOException {
    Path source = Files.writeString(folder.resolve("p.cpp"), SOURCE, Charset.forName(encoding));
    Files.writeString(folder.resolve("p.expected"), "one\r\nexit=0\r\n", Charset.forName(encoding));

    assertThatThrownBy(() -> TestProgram.read(source)).hasMessageContaining("p.cpp is not UTF-8");
    assertThatThrownBy(() -> TestProgram.expectationBeside(source))
        .hasMessageContaining("p.expected is saved as UTF-16");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "// Flags: -Os\n// ISA: ARM64",
        "//FLAGS : -Os\n/// isa:arm64",
        "//\u00a0flags:\u00a0-Os\u00a0\n// Isa: arm64",
        "#define TWO \\\n  2\n// flags: -Os\n// isa: arm64",
        "// Link: https://example.org\n// Compiler: GCC 12\n// Flags: none\n// flags: -Os\n// isa: arm64"
      })
  void readsDirectivesAsPeopleTypeThemAndPassesOverProse(String source) {
    assertThat(TestProgram.of("p", source).directives())
        .isEqualTo(TestProgram.of("p", "// flags: -Os\n// isa: arm64").directives());
  }

  private static String windows(String text) {
    return "\uFEFF" + text.replace("\n", "\r\n\r\n");
  }

  @Test
  void anExclusionRulesOutOneTargetAndNeedsItsReason() {
    TestProgram program = TestProgram.of("p", "// except: cortex-m has no threads\nint main() {}");

    assertThat(program.defaultBuild(Target.CORTEX_M)).isEmpty();
    assertThat(program.defaultBuild(Target.ARM)).isPresent();
    assertThat(program.directives().exclusions()).containsEntry(Target.CORTEX_M, "has no threads");
    assertThatThrownBy(() -> TestProgram.of("p", "// except: arm"))
        .hasMessageContainingAll("p.cpp:1", "reason");
  }

  @Test
  void aVerdictMayHoldForSomeTargetsOnly() {
    TestProgram program = TestProgram.of("p", "// on arm cortex-m: stock: differs\nint main() {}");

    assertThat(program.on(Target.CORTEX_M).directives().stockDiffers()).isTrue();
    assertThat(program.on(Target.ARM64).directives().stockDiffers()).isFalse();
    assertThat(program.directives().stockDiffers()).isFalse();
  }
}
