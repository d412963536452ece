package dev.stowaway.programs.compile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.host.Cache;
import dev.stowaway.programs.host.Tool;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.LinkageKind;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.programs.toolchain.Toolchain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompilerDriverTest {
  private static final Build BUILD = Build.standard(Target.ARM64).withLinkage(LinkageKind.DYNAMIC);

  @TempDir Path folder;

  @Test
  void compilesAgainOnlyWhenAHeaderChanges() throws IOException {
    Path header = Files.writeString(folder.resolve("answer.h"), "#define ANSWER 4\n");
    TestProgram program = file("p.cpp", "#include \"answer.h\"\nint main() { return ANSWER; }");
    Path first = compile(program);
    assertThat(ReferenceRun.run(first, BUILD, "").status()).isEqualTo(4);
    assertThat(Files.readString(first, ISO_8859_1)).contains(".debug_line");

    Files.writeString(first, "a mark that compiling would erase");
    assertThat(compile(program)).hasContent("a mark that compiling would erase");

    Files.writeString(header, "#define ANSWER 5\n");
    assertThat(ReferenceRun.run(compile(program), BUILD, "").status()).isEqualTo(5);
  }

  @ParameterizedTest
  @CsvSource({"gcc,-o.cpp", "gcc,@x.cpp", "clang,@x.cpp", "gcc,déjà vu/l'été $1.cpp"})
  void pathsStayPaths(String toolchain, String name) throws IOException {
    Build build = BUILD.withToolchain(Toolchain.named(toolchain));
    TestProgram program = file(name, "\uFEFFint main() {\r\n  return 7;\r\n}\r\n");
    // What a compiler would read if it took "@x.cpp" for a file of options.
    Files.writeString(folder.resolve("x.cpp"), "x --no-such-option");
    Path binary = new CompilerDriver(folder.resolve("my cache")).compile(program, build);
    assertThat(ReferenceRun.run(binary, build, "").status()).isEqualTo(7);
  }

  @Test
  void twoCachesGetTheSameBytes() throws IOException {
    for (TestProgram program :
        List.of(
            file("p.cpp", "int main() {}"), TestProgram.of("p", "// flags: -g\nint main() {}"))) {
      assertThat(new CompilerDriver(folder.resolve("other")).compile(program, BUILD))
          .hasSameBinaryContentAs(compile(program));
    }
  }

  @Test
  void theLoserOfARaceTakesTheWinnersEntry() throws IOException {
    Cache cache = new Cache(folder);
    List<String> inputs = List.of("same");
    Path entry =
        cache.entry(
            inputs,
            slow -> {
              Files.writeString(slow.resolve("binary"), "loser");
              cache.entry(inputs, fast -> Files.writeString(fast.resolve("binary"), "winner"));
            });
    assertThat(entry.resolve("binary")).hasContent("winner");
    assertThat(entry.getParent().toFile().list()).hasSize(1);
  }

  @Test
  void aNewEntryEvictsThoseThatHaveLongBeenUnused() throws IOException {
    Cache cache = new Cache(folder);
    Cache.Filler filler = entry -> Files.writeString(entry.resolve("binary"), "bytes");
    Path used = cache.entry(List.of("used"), filler);
    Path unused = cache.entry(List.of("unused"), filler);
    Path foreign = Files.createDirectory(used.resolveSibling("not ours"));
    for (Path each : List.of(used, unused, foreign)) {
      Files.setLastModifiedTime(each, FileTime.from(Instant.now().minus(Duration.ofDays(31))));
    }

    cache.entry(List.of("used"), filler);
    Path fresh = cache.entry(List.of("fresh"), filler);
    assertThat(used.getParent().toFile().listFiles())
        .containsOnly(used.toFile(), foreign.toFile(), fresh.toFile());
  }

  @Test
  void showsTheCompilersWordsAndCachesNothing() {
    assertThatThrownBy(() -> compile(TestProgram.of("p", "int main() {\n  return nonsense;\n}")))
        .isInstanceOf(ProgramException.class)
        .hasMessageContainingAll("p does not compile", "p.cpp:2:10: error:", "nonsense");
    assertThat(folder.resolve("cache/programs")).isEmptyDirectory();
  }

  @Test
  void aMissingToolNamesItsPackage() {
    assertThatThrownBy(new Tool(List.of("no-such-c++"), "its-package")::require)
        .hasMessageMatching("no-such-c\\+\\+ is not installed.*apt-get install its-package'");
  }

  @Test
  void theCacheFollowsTheEnvironment() {
    assertThat(Cache.defaultRoot(Map.of("STOWAWAY_CACHE", "/a", "XDG_CACHE_HOME", "/b")))
        .isEqualTo(Path.of("/a"));
    assertThat(Cache.defaultRoot(Map.of("STOWAWAY_CACHE", "", "XDG_CACHE_HOME", "/b")))
        .isEqualTo(Path.of("/b/stowaway"));
  }

  @Test
  void theOracleStopsAProgramThatHangs() {
    Path binary = compile(TestProgram.of("p", "#include <unistd.h>\nint main() { pause(); }"));
    assertThatThrownBy(() -> ReferenceRun.run(binary, BUILD, "", Duration.ofSeconds(1)))
        .hasMessageContaining("did not finish in 1 s");
  }

  private Path compile(TestProgram program) {
    return new CompilerDriver(folder.resolve("cache")).compile(program, BUILD);
  }

  private TestProgram file(String name, String source) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    return TestProgram.read(Files.writeString(file, source));
  }
}
