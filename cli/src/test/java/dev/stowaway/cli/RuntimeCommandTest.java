package dev.stowaway.cli;

import static dev.stowaway.cli.ManualPage.ROOT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.programs.compile.ReferenceRun;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The native runtime as a user gets it: from {@code stowaway runtime}, and as a scheme. */
class RuntimeCommandTest {
  /** It ends the program at any use of the heap, and nests handlers until memory runs out. */
  private static final String FIRMWARE =
      """
      #include <unistd.h>
      extern "C" void* __wrap_malloc(unsigned) { _exit(9); }
      extern "C" void abort() { _exit(7); }
      [[gnu::noipa]] void nest() { try { throw 1; } catch (int) { write(1, "x", 1); nest(); } }
      int main() { nest(); }
      """;

  /** clang gives the first function no code, and lld then lists its FDE in place of the next. */
  private static final String EMPTY_FUNCTION =
      """
      void never() { __builtin_unreachable(); }
      [[gnu::noinline]] void fail() { throw 7; }
      int main() { try { fail(); } catch (int value) { __builtin_printf("%d", value); } }
      """;

  @TempDir Path folder;

  @Test
  void linuxProgramsLinkItOrPreloadIt() throws IOException {
    Target host = Stream.of(Target.values()).filter(Target::isNative).findFirst().orElseThrow();
    TestProgram fibers = Corpus.named("fiber_switch_in_catch");
    Files.writeString(folder.resolve("main.cpp"), fibers.source());
    Shell shell = new Shell(folder, Map.of("RT", "it's my r\u00fcntime"));

    Invocation built =
        Invocation.of("runtime", "--isa", host, "-o", folder.resolve("it's my r\u00fcntime"));

    assertThat(built.status()).as(built.err()).isZero();
    shell.output("g++ -O2 -c main.cpp; g++ main.o -o plain; cp \"$RT/libstowaway.so\" .");
    assertThat(
            Stream.of(
                "g++ -static main.o @\"$RT/link-flags\"; ./a.out",
                "LD_PRELOAD=./libstowaway.so ./plain"))
        .allMatch(script -> fibers.expectation().orElseThrow().isMetBy(shell.output(script), 0));
    assertThat(fibers.expectation().orElseThrow().isMetBy(shell.output("./plain"), 0)).isFalse();
    Invocation.of("run", folder.resolve("a.out"))
        .assertSaysOnly(125, "a.out holds the native runtime", "--scheme stock");
    shell.output("strip libstowaway.so -o stripped.so");
    Invocation.of(
            "run",
            "--dir",
            folder,
            "--env",
            "LD_PRELOAD=" + folder.resolve("stripped.so"),
            folder.resolve("plain"))
        .assertSaysOnly(125, "stripped.so holds the native runtime");
    Files.writeString(folder.resolve("empty.cpp"), EMPTY_FUNCTION);
    assertThat(
            shell.output(
                "clang++-19 -O2 -fuse-ld=lld -static empty.cpp @\"$RT/link-flags\"; ./a.out"))
        .isEqualTo("7");
    assertThat(shell.output("readelf -Ws libstowaway.so; objdump -d libstowaway.so"))
        .contains("__cxa_end_catch")
        .doesNotContain(" TLS ", "__tls_get_addr", "pthread_", "%fs:", "tpidr_el0");
  }

  @Test
  void firmwareThrowsWithNoHeapAndSaysWhatHasRunOut() throws IOException {
    Files.writeString(folder.resolve("main.cpp"), FIRMWARE);
    Path board = ROOT.resolve("test-programs/src/main/resources/cortex-m");
    Shell shell = new Shell(folder, Map.of("BOARD", board.toAbsolutePath().toString()));
    shell.output("arm-none-eabi-g++ -mcpu=cortex-m0 -Os -c main.cpp \"$BOARD/startup.cpp\"");

    // The second build replaces the first.
    Execution fewRecords = firmwareWith(shell, "-DSTOWAWAY_RECORDS=3");
    Execution smallPool = firmwareWith(shell, "-DSTOWAWAY_POOL_BYTES=384");

    assertThat(fewRecords.stdout()).isEqualTo("xxx");
    assertThat(fewRecords.stderr()).contains("raise STOWAWAY_RECORDS");
    assertThat(fewRecords.status()).isEqualTo(7);
    assertThat(smallPool.stdout()).isEqualTo("xx");
    assertThat(smallPool.stderr()).contains("raise STOWAWAY_POOL_BYTES");
  }

  private Execution firmwareWith(Shell shell, String setting) {
    Invocation built =
        Invocation.of(
            "runtime",
            "--isa=cortex-m",
            "-o",
            folder.resolve("rt"),
            "--",
            "-mcpu=cortex-m0",
            setting);
    assertThat(built.status()).as(built.err()).isZero();
    shell.output(
        "arm-none-eabi-g++ -mcpu=cortex-m0 -nostartfiles -T\"$BOARD/mps2.ld\" main.o startup.o -Wl,--wrap=malloc @rt/link-flags");
    return ReferenceRun.run(folder.resolve("a.out"), Build.standard(Target.CORTEX_M), "");
  }

  @Test
  void aRefusalWritesNothing() throws IOException {
    Path output = folder.resolve("rt");

    Invocation.of("runtime", "--isa=arm", "-o", output).assertSaysOnly(2, "does not exist for arm");
    Invocation.of("runtime", "--isa=cortex-m", "-o", output, "--", "-DSTOWAWAY_RECORD=8")
        .assertSaysOnly(2, "no setting STOWAWAY_RECORD;", "STOWAWAY_RECORDS");
    Invocation wrongFlag =
        Invocation.of("runtime", "--isa=cortex-m", "-o", output, "--", "-mcpu=z80");
    assertThat(wrongFlag.err()).contains("does not compile for cortex-m with -mcpu=z80");
    assertThat(output).doesNotExist();

    Path own = Files.writeString(folder.resolve("CMakeLists.txt"), "project(mine)\n");
    Invocation.of("runtime", "--isa=cortex-m", "-o", folder).assertSaysOnly(2, "would be lost");
    assertThat(own).hasContent("project(mine)");
    assertThat(folder.resolve("src")).doesNotExist();
  }

  @Test
  void asASchemeItGivesEachTaskItsOwnException() {
    Invocation check =
        Invocation.of(
            "check",
            "--scheme=native",
            "--isa=cortex-m",
            "corpus:task_yields_in_handler",
            "corpus:get_globals_directly");

    assertThat(check.status()).as(check.out()).isZero();
    Invocation.of("run", "--scheme=native", "--isa=arm", "lesson:first-throw")
        .assertSaysOnly(125, "does not exist for arm");
  }
}
