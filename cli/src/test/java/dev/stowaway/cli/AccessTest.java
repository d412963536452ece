package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.simulator.Simulation;
import dev.stowaway.support.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Folders and variables, as each command gives them to a guest. */
class AccessTest {
  /** Appends its first file to its second, and lists the first one's folder, $IN. */
  private static final String SOURCE =
      """
      #include <clocale>
      #include <cstdio>
      #include <cstdlib>
      #include <dirent.h>
      #include <sys/prctl.h>
      #include <sys/socket.h>
      #include <sys/stat.h>
      #include <unistd.h>
      int main(int argc, char **argv) try {
        if (argc == 1) return fork() < 0 && socket(AF_UNIX, SOCK_STREAM, 0) < 0 && syscall(999) < 0;
        if (argc == 4) return access(argv[1], F_OK) && access(argv[2], F_OK) && prctl(-1);
        if (argc == 2) return !std::setlocale(LC_ALL, argv[1]);
        FILE *in = std::fopen(argv[1], "r"), *out = in ? std::fopen(argv[2], "a") : nullptr;
        if (!out) return 2;
        for (int c; (c = std::getc(in)) != EOF;) std::putc(c, out);
        std::printf("%ld", std::ftell(out));
        for (DIR *folder = opendir(std::getenv("IN")); dirent *entry = readdir(folder);) {
          struct stat status;
          fstatat(dirfd(folder), entry->d_name, &status, 0);
          std::printf(" %s:%lu:%ld", entry->d_name, status.st_ino, status.st_mtime - 1704067200);
        }
        throw 0;
      } catch (int) {}
      """;

  /** Sorted, with small inode numbers and the time at which the machine starts. */
  private static final String LISTING = " \\.:\\d:0 \\.\\.:\\d:0 a:\\d:0 dàta:\\d:0 z:\\d:0";

  private static Path program;

  @TempDir Path folder;
  private Path in;
  private Path out;
  private Path data;
  private Path log;
  private Path trace;

  @BeforeAll
  static void writeProgram(@TempDir Path sources) throws IOException {
    program = Files.writeString(sources.resolve("append.cpp"), SOURCE);
  }

  @BeforeEach
  void writeInput() throws IOException {
    in = Files.createDirectory(folder.resolve("my input: 1"));
    out = Files.createDirectory(folder.resolve("out"));
    Files.createFile(in.resolve("z"));
    data = Files.writeString(in.resolve("dàta"), "abc");
    Files.createFile(in.resolve("a"));
    log = out.resolve("log");
    trace = folder.resolve("t.jsonl");
  }

  private Invocation granted(String command, Object... rest) {
    return Invocation.of(
        Stream.concat(
                Stream.of(command, "--dir", in, "--writable-dir", out, "--env", "IN=" + in),
                Stream.of(rest))
            .toArray());
  }

  @Test
  void runAndTheApiChangeTheHostAndShowNothingOfItsOrderInodesOrTimes() {
    String first = granted("run", program, data, log).out();
    var output = new ByteArrayOutputStream();
    Simulation.of(program)
        .dir(in)
        .writableDir(out)
        .env("IN", in.toString())
        .arguments(data.toString(), log.toString())
        .stdout(output)
        .run();

    assertThat(first).matches("3" + LISTING);
    assertThat(output.toString(StandardCharsets.UTF_8)).isEqualTo("6" + first.substring(1));
    assertThat(log).hasContent("abcabc");
  }

  @Test
  void everyOtherCommandGivesEachRunAPrivateCopy() throws IOException {
    Files.writeString(log, "old");
    Path page = folder.resolve("page.html");

    Invocation check =
        granted("check", "--isa=arm64", "--scheme=ra-slot", "--arg", data, "--arg", log, program);

    assertThat(check.status()).as("%s", check).isZero();
    assertThat(granted("explore", program, data, log).status()).isZero();
    assertThat(granted("explain", "-o", page, program, data, log).status()).isZero();
    assertThat(log).hasContent("old");
  }

  @Test
  void aGrantedLinkIsFollowedAndAVariableIsPassedOn() throws IOException {
    Path link = Files.createSymbolicLink(folder.resolve("link"), in);

    assertThat(
            Invocation.of(
                    "run",
                    "--dir",
                    link,
                    "--env",
                    "IN=" + link,
                    program,
                    link.resolve("dàta"),
                    "/dev/null")
                .out())
        .matches("\\d" + LISTING);
    granted("run", "--env=PATH", "--env=NOT_SET_HERE", "--trace", trace, program, data, log);
    assertThat(trace)
        .content()
        .contains("\"env.PATH\":\"" + System.getenv("PATH"))
        .doesNotContain("NOT_SET");
  }

  @Test
  void aTraceGrantsNothingAndNamesAnInputThatHasChanged() throws IOException {
    granted("run", "--trace", trace, program, data, log);

    Invocation.of("replay", "--verify", trace).assertSaysOnly(2, "--dir " + in, "cannot grant");
    Invocation.of("replay", "--gdb", "0", trace).assertSaysOnly(2, "cannot grant");
    Invocation.of("replay", "--verify", "--dir", in, trace).assertSaysOnly(2, "--writable-dir");
    assertThat(granted("replay", "--verify", trace).out()).contains(log + " was not there");
    Files.delete(log);
    assertThat(granted("replay", "--verify", trace).status()).isZero();
    assertThat(log).doesNotExist();
    Files.delete(in.resolve("z"));
    assertThat(granted("replay", "--verify", trace).out()).contains("/z has changed or gone");
    Files.writeString(data, "abd");
    granted("replay", "--verify", trace).assertSaysOnly(2, data + " has changed");
  }

  @Test
  void anEmbeddedTraceNeedsNoFolder() throws IOException {
    Files.writeString(log, "old");
    granted("run", "--trace", trace, "--embed", program, data, log);
    Files.move(in, folder.resolve("moved"));

    assertThat(Invocation.of("replay", "--verify", trace).status()).isZero();
    assertThat(Invocation.of("replay", "--scheme", "tls", trace).status()).isZero();
    assertThat(log).hasContent("oldabc");
  }

  @Test
  void aFailureNamesWhatWasRefusedAndTheOption() {
    Invocation.of("run", program, data, log)
        .assertSaysOnly(2, data + ", which needs --dir '" + in + "'");
    Invocation.of("run", program, "pom.xml", log)
        .assertSaysOnly(2, "--dir " + Text.shellWord(Path.of("").toAbsolutePath().toString()));
    Invocation.of("run", "--dir", folder, program, data, log)
        .assertSaysOnly(2, "writing " + log, "--writable-dir " + out);
    Invocation.of("run", program).assertSaysOnly(1, "system call 999", "a socket", "a new process");
    Invocation walk = Invocation.of("run", program, folder, data, "and an unknown command");
    walk.assertSaysOnly(1, "an operation of prctl", "--dir '" + in + "'");
    assertThat(walk.err()).as("a folder on the way").containsOnlyOnce("--dir");
    assertThat(Invocation.of("run", program, in.resolve("missing"), log))
        .as("Linux would not find it either")
        .isEqualTo(new Invocation(2, "", ""));
  }

  @Test
  void aNamedLocaleNeedsItsFolder() {
    Invocation.of("run", program, "C.UTF-8").assertSaysOnly(1, "--dir /usr/lib/locale");
    assertThat(Invocation.of("run", "--dir=/usr/lib/locale", program, "C.UTF-8").status()).isZero();
  }

  @Test
  void whatIsAddedToFilesHasALimit() {
    granted("run", "--max-output=2K", program, data, log).assertSaysOnly(124, "--max-output");
  }

  @Test
  void aBadOptionIsRefusedBeforeTheRun() {
    for (String option : List.of("--dir", "--writable-dir", "--sysroot", "--library-path")) {
      Invocation.of("run", option, log, "lesson:first-throw")
          .assertSaysOnly(125, log + " is not a folder", option);
    }
    Invocation.of("check", "--dir", data, program).assertSaysOnly(2, "is not a folder");
    Invocation.of("run", "--env", "=x", program).assertSaysOnly(125, "NAME=VALUE");
    Invocation.of("run", "--dir=/proc/self", program).assertSaysOnly(125, "cannot be given");
  }
}
