package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.programs.toolchain.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** All these guests run in the test's own JVM, which therefore has to survive each. */
class UnrulyGuestTest {
  @TempDir Path folder;

  private static void assertEnds(Target target, String mode, int status, String... words) {
    Invocation run = Invocation.of("run", Unruly.on(target), mode);
    assertThat(run.err()).as(mode).containsSubsequence(words).doesNotContain("a bug in");
    assertThat(run.status()).as(run.err()).isEqualTo(status);
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64", "ARM"})
  void aBrokenStackEndsTheRun(Target target) {
    assertEnds(target, "recurse", 139, "SIGSEGV", "in recurse()");
    assertEnds(target, "smash", 139, "SIGSEGV", "a jump to 0x4141414", "return address");
    assertEnds(target, "smash-and-throw", 134, "terminate called after throwing", "SIGABRT");
    assertEnds(target, "cyclic-frames", 125, "the frames of the stack form a cycle");
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64", "ARM"})
  void soDoRecordsAndTypesThatWereTamperedWith(Target target) {
    assertEnds(target, "forged-record", 134, "without an active exception", "SIGABRT");
    assertEnds(target, "wild-record", 139, "SIGSEGV", "in __cxa_rethrow, accessing 0x41");
    assertEnds(target, "cyclic-records", 125, "its records form a cycle");
    assertEnds(target, "cyclic-type", 125, "the type_info at", "is cyclic");
  }

  @Test
  void anEndlessRecursionOrChainOfRecordsLeavesASmallTrace(@TempDir Path folder) {
    Path trace = folder.resolve("trace.jsonl");
    Invocation.of("run", "--trace", trace, Unruly.on(Target.ARM64), "cyclic-records");
    assertThat(trace.toFile().length()).isLessThan(100_000);
    assertThat(Invocation.of("replay", trace).out()).contains("its records form a cycle");

    Invocation.of("run", "--trace", trace, Unruly.on(Target.ARM64), "recurse");
    assertThat(trace.toFile().length()).isLessThan(5_000_000);
    assertThat(Invocation.of("replay", "--at", 2, trace).out())
        .contains("  recurse()", "The frames further out were not recorded.");
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64", "ARM"})
  void wildSystemCallsFailAndTheGuestGoesOn(Target target) {
    assertThat(Invocation.of("run", "--max-memory=64M", Unruly.on(target), "wild"))
        .isEqualTo(new Invocation(0, "-1 EFAULT\n", ""));
  }

  @Test
  void aPrivateFileCannotBeSeenOrChanged() throws IOException {
    Path granted = Files.createDirectory(folder.resolve("granted"));
    Path program = Files.copy(Unruly.dynamic(), granted.resolve("program"));
    Path outside = Files.writeString(folder.resolve("outside"), "private");
    Path beside = Files.writeString(granted.resolve("beside"), "private");
    Files.createSymbolicLink(granted.resolve("link"), outside);
    Files.createSymbolicLink(granted.resolve("up"), folder);

    for (Object path :
        List.of(outside, beside, "beside", "../outside", "link", "up/outside", "up/new", "new")) {
      // open, stat, readlink, create, rename, unlink
      assertThat(Invocation.of("run", program, "files", path).out())
          .as("%s", path)
          .matches("(ENOENT ){3}(EROFS |ENOENT ){3}\n");
    }
    assertThat(Invocation.of("run", program, "files", "program").out())
        .as("a file that is granted")
        .matches("ok ok E\\w+ (EROFS ){3}\n");

    assertThat(List.of(outside, beside)).allSatisfy(file -> assertThat(file).hasContent("private"));
    assertThat(program).hasSameBinaryContentAs(Unruly.dynamic());
    assertThat(folder.toFile().list()).containsOnly("granted", "outside");
    assertThat(granted.toFile().list()).containsOnly("program", "beside", "link", "up");
  }

  @Test
  void debugInformationBringsNoPrivateFileIntoATraceOrAPage() throws IOException {
    Path sources = Files.createDirectory(folder.resolve("sources"));
    Path secret = Files.writeString(folder.resolve("secret.h"), "private words\n");
    Files.createSymbolicLink(sources.resolve("link.h"), secret);
    Path source =
        Files.writeString(
            sources.resolve("p.cpp"),
            """
            // flags: -O0
            #line 1 "%1$s/secret.h"
            void first() { throw 0; }
            #line 1 "%1$s/sources/../secret.h"
            void second() { first(); }
            #line 1 "%1$s/sources/link.h"
            int main() { try { second(); } catch (int) {} }
            """
                .formatted(folder));
    Path trace = folder.resolve("t.jsonl");
    Path page = folder.resolve("p.html");

    assertThat(Invocation.of("run", "--trace", trace, source).status()).isZero();
    assertThat(Invocation.of("explain", "-o", page, source).status()).isZero();
    assertThat(trace).content().contains("secret", "link").doesNotContain("private words");
    assertThat(page).content().doesNotContain("private words");

    Invocation.of("explain", "--source-root", folder, "-o", page, source);
    assertThat(page).content().contains("private words");
  }

  @Test
  void aFlagsLineLoadsNoPlugIn() throws IOException {
    String flag = "-fplugin=" + folder.resolve("plugin.so");
    Path source =
        Files.writeString(folder.resolve("p.cpp"), "// flags: " + flag + "\nint main(){}");

    Invocation.of("run", source).assertSaysOnly(125, flag, "not an allowed");
    Invocation.of("check", source).assertSaysOnly(2, flag, "not an allowed");
  }
}
