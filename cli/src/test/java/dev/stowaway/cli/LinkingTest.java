package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.programs.toolchain.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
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
  void librariesAreSearchedAsOnLinuxAndOnlyThenBesideTheProgram() throws Exception {
    for (String name : List.of("lib", "bin", "other")) {
      Files.createDirectory(folder.resolve(name));
    }
    Files.writeString(folder.resolve("old.cpp"), "int guard(void (*)()) { return 3; }");
    link("lib/libguard.so", "guard.cpp -shared -fPIC");
    Path old = link("other/libguard.so", "old.cpp -shared -fPIC");
    Path aside = link("bin/main", "main.cpp -Llib -lguard -Wl,-rpath,$ORIGIN/../lib");
    Path absolute = link("bin/absolute", "main.cpp -Llib -lguard -Wl,-rpath," + folder + "/lib");
    Path plain = link("bin/plain", "main.cpp -Llib -lguard");
    Path trace = folder.resolve("t.jsonl");

    Invocation.of("run", plain).assertSaysOnly(125, "libguard.so", "--library-path");
    Files.copy(old, folder.resolve("bin/libguard.so"));

    assertThat(Invocation.of("run", plain).status()).isEqualTo(3);
    assertThat(Invocation.of("run", "--trace", trace, "--embed", aside)).isEqualTo(CAUGHT);
    assertThat(Invocation.of("run", absolute)).isEqualTo(CAUGHT);
    assertThat(Invocation.of("run", "--dir", folder, aside)).isEqualTo(CAUGHT);
    assertThat(Invocation.of("run", "--library-path", old.getParent(), aside).status())
        .isEqualTo(3);
    assertThat(Invocation.of("run", "--sysroot", sysrootNaming("/vendor"), plain))
        .isEqualTo(CAUGHT);
    Files.delete(folder.resolve("lib/libguard.so"));
    assertThat(Invocation.of("replay", "--verify", trace).status()).isZero();
  }

  /** A system whose ld.so.conf names a folder with the right library, through an included file. */
  private Path sysrootNaming(String vendor) throws IOException {
    Path root = folder.resolve("root");
    Path parts = Files.createDirectories(root.resolve("etc/ld.so.conf.d"));
    Files.writeString(root.resolve("etc/ld.so.conf"), "include /etc/ld.so.conf.d/*.conf\n");
    Files.writeString(parts.resolve("vendor.conf"), "# Ours\r\n" + vendor + "\r\n");
    Path libraries = Files.createDirectory(Path.of(root + vendor));
    Files.copy(folder.resolve("lib/libguard.so"), libraries.resolve("libguard.so"));
    Path system =
        Stream.of("/usr/x86_64-linux-gnu/lib", "/usr/lib/x86_64-linux-gnu")
            .map(Path::of)
            .filter(each -> Files.exists(each.resolve("libc.so.6")))
            .findFirst()
            .orElseThrow();
    Files.createDirectory(root.resolve("lib"));
    for (String name :
        List.of(
            "ld-linux-x86-64.so.2", "libc.so.6", "libm.so.6", "libstdc++.so.6", "libgcc_s.so.1")) {
      Files.copy(system.resolve(name), root.resolve("lib").resolve(name));
    }
    return root;
  }
}
