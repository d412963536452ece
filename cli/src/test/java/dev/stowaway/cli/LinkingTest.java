package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.programs.toolchain.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ways of linking that a corpus program cannot ask for. */
class LinkingTest {
  private static final String MAIN =
      """
      int guard(void (*)());
      int cleanups;
      struct Cleanup { ~Cleanup() { cleanups++; } };
      int main() {
        int caught = guard([] { Cleanup cleanup; throw 6; });
        return caught + cleanups;
      }
      """;
  private static final String GUARD =
      """
      int guard(void (*body)()) {
        try { body(); } catch (char) { return 1; } catch (int thrown) { return thrown; }
        return 0;
      }
      """;
  private static final Invocation CAUGHT = new Invocation(7, "", "");

  @TempDir Path folder;

  @BeforeEach
  void writeSources() throws IOException {
    Files.writeString(folder.resolve("main.cpp"), MAIN);
    Files.writeString(folder.resolve("guard.cpp"), GUARD);
  }

  private Path link(String output, String arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(Target.X86_64.triple() + "-g++", "-o", output));
    command.addAll(List.of(arguments.split(" ", -1)));
    Process compiler = new ProcessBuilder(command).directory(folder.toFile()).inheritIO().start();
    assertThat(compiler.waitFor()).isZero();
    return folder.resolve(output);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-static-libstdc++",
        "-static-libgcc",
        "-no-pie -fno-pie -s",
        "-O2 -flto -static -Wl,--gc-sections"
      })
  void theRuntimeIsFoundWhereverItIsLinked(String options) throws Exception {
    assertThat(Invocation.of("run", link("main", "main.cpp guard.cpp " + options)))
        .isEqualTo(CAUGHT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-static-libstdc++", "-static-libgcc"})
  void aStrippedCopyOfTheRuntimeIsRefused(String option) throws Exception {
    Invocation.of("run", link("main", "main.cpp guard.cpp -s " + option))
        .assertSaysOnly(125, "symbols to intercept", "strip");
  }

  @Test
  void aHandlerOfAStrippedPrivateRuntimeIsReachedByItsOwnPersonality() throws Exception {
    link("libguard.so", "guard.cpp -shared -fPIC -static-libstdc++ -Wl,--exclude-libs,ALL -s");
    Path program = link("main", "main.cpp -L. -lguard");

    assertThat(Invocation.of("run", program)).isEqualTo(CAUGHT);
    assertThat(Invocation.of("run", "--scheme", "stock", program)).isEqualTo(CAUGHT);
  }

  @Test
  void aLibraryIsFoundByRpathUnderTheProgramAndElseOnTheLibraryPath() throws Exception {
    Path libraries = Files.createDirectory(folder.resolve("lib"));
    Files.createDirectory(folder.resolve("bin"));
    link("lib/libguard.so", "guard.cpp -shared -fPIC");
    Path above = link("main", "main.cpp -Llib -lguard -Wl,-rpath,$ORIGIN/lib");
    Path aside = link("bin/main", "main.cpp -Llib -lguard -Wl,-rpath,$ORIGIN/../lib");

    assertThat(Invocation.of("run", above)).isEqualTo(CAUGHT);
    Invocation.of("run", aside).assertSaysOnly(125, "libguard.so", "--library-path");
    assertThat(Invocation.of("run", "--library-path", libraries, aside)).isEqualTo(CAUGHT);
  }
}
