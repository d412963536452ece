package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.programs.toolchain.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runtimes in guest code, given as {@code --scheme NAME.cpp} or {@code NAME.a}. */
class NativeProposalTest {
  private static final String DIRECTIVE = "// link-options: --wrap=__cxa_throw\n";

  private static final String ANNOUNCING =
      """
      extern "C" int puts(const char*);
      extern "C" [[noreturn]] void __real___cxa_throw(void*, void*, void (*)(void*));
      extern "C" void __wrap___cxa_throw(void* object, void* type, void (*destroy)(void*)) {
        puts("wrapped");
        __real___cxa_throw(object, type, destroy);
      }
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(Target.class)
  void aSourceIsLinkedWithTheOptionsThatItDeclares(Target target) throws IOException {
    Path runtime =
        write("my r\u00fcntime.cpp", "\uFEFF" + (DIRECTIVE + ANNOUNCING).replace("\n", "\r\n"));

    Invocation run = Invocation.of("run", "--scheme", runtime, "--isa", target, program());

    assertThat(run).isEqualTo(new Invocation(0, "wrapped\ncaught\n", ""));
  }

  @ParameterizedTest
  @ValueSource(strings = {"arm", "cortex-m"})
  void anArchiveIsForTheIsaOfItsObjects(String isa) throws Exception {
    Path archive = archive(Target.named(isa));
    write("mine.link", DIRECTIVE);

    assertThat(Invocation.of("run", "--scheme", archive, program()).out())
        .isEqualTo("wrapped\ncaught\n");
    Invocation.of("run", "--scheme", archive, "--isa=arm64", program())
        .assertSaysOnly(125, "does not exist for arm64");
  }

  @Test
  void checkJudgesItBesideOtherSchemes() throws IOException {
    Path runtime = write("loud.cpp", DIRECTIVE + ANNOUNCING);

    Invocation check =
        Invocation.of(
            "check",
            "--scheme",
            runtime,
            "--scheme=stock",
            "--scheme=tls",
            "--isa=arm64",
            program());

    assertThat(check.out())
        .containsPattern("arm64 +FAIL +pass +pass")
        .contains("printed \"wrapped\" where stock has \"caught\"");
  }

  @Test
  void aTraceVerifiesOnlyWithItsRuntime() throws IOException {
    Path runtime = write("loud.cpp", DIRECTIVE + ANNOUNCING);
    Path trace = folder.resolve("t.jsonl");
    Invocation.of("run", "--scheme", runtime, "--trace", trace, program());

    assertThat(Invocation.of("replay", "--verify", "--scheme", runtime, trace).status()).isZero();
    Invocation.of("replay", "--verify", trace).assertSaysOnly(2, "loud.cpp", "--scheme");
    Invocation.of("replay", "--scheme=stock", trace).assertSaysOnly(2, "linked into the program");

    Invocation.of("run", "--scheme", runtime, "--trace", trace, "--embed", program());
    assertThat(Invocation.of("replay", "--verify", trace).status()).isZero();
  }

  @Test
  void eachSideOfAComparisonHasItsOwnBinary() throws IOException {
    Path runtime = write("loud.cpp", DIRECTIVE + ANNOUNCING);
    Path trace = folder.resolve("t.jsonl");
    Invocation.of("run", "--trace", trace, program());

    assertThat(Invocation.of("replay", "--scheme", runtime, trace).out()).contains("wrapped");
    Path page = folder.resolve("p.html");
    assertThat(
            Invocation.of("explain", "--scheme", runtime, "--scheme=tls", "-o", page, program())
                .status())
        .isZero();
    assertThat(page).content().contains("wrapped");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-T/etc/passwd",
        "--plugin=x.so",
        "-Wl,--wrap=a,-Map=x",
        "--wrap=a,-o,x",
        "@file",
        "--wrap=@x",
        "--defsym=a=b+1",
        "x.o"
      })
  void aLinkOptionMayNameNoFile(String option) throws IOException {
    Path runtime = write("bad.cpp", "// link-options: " + option + "\n");

    Invocation.of("run", "--scheme", runtime, program())
        .assertSaysOnly(125, "bad.cpp:1:", "not an allowed link option");
  }

  @ParameterizedTest
  @CsvSource({
    "'INPUT(/etc/passwd)', ar rcs",
    "'!<thin>\n', ar rcs",
    "'!<arch>\n', no ELF object",
    "'!<arch>\nx.o/', cut short"
  })
  void anArchiveMustHoldItsObjects(String content, String message) throws IOException {
    Invocation.of("run", "--scheme", write("bad.a", content), program())
        .assertSaysOnly(125, "bad.a", message);
  }

  private Path archive(Target target) throws Exception {
    write("mine.cpp", ANNOUNCING);
    List<String> compile =
        new ArrayList<>(List.of(target.gcc().require().toString(), "-c", "mine.cpp"));
    compile.addAll(target.isLinux() ? List.of() : List.of("-mcpu=cortex-m4", "-mfloat-abi=hard"));
    for (List<String> command :
        List.of(compile, List.of(target.triple() + "-ar", "rcs", "mine.a", "mine.o"))) {
      assertThat(new ProcessBuilder(command).directory(folder.toFile()).start().waitFor()).isZero();
    }
    return folder.resolve("mine.a");
  }

  private Path program() throws IOException {
    return write(
        "once.cpp",
        """
        extern "C" int puts(const char*);
        int main() { try { throw 1; } catch (int) { puts("caught"); } }
        """);
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
