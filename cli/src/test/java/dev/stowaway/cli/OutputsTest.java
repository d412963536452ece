package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.stowaway.abi.Limits;
import dev.stowaway.simulator.Simulation;
import dev.stowaway.simulator.run.Program;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutputsTest {
  @TempDir Path folder;
  private Path trace;

  static Stream<String> commands() {
    return Stream.of(
        "run --trace OUT lesson:stash",
        "run --stats-json OUT lesson:stash",
        "check --scheme=tls --isa=arm64 --json OUT lesson:stash",
        "check --scheme=tls --isa=arm64 --markdown OUT lesson:stash",
        "check --scheme=tls --isa=arm64 --junit OUT lesson:stash",
        "check --scheme=tls --isa=arm64 --html OUT lesson:stash",
        "explore --scheme=global -o OUT lesson:threads",
        "explain -o OUT lesson:stash",
        "explain -o OUT TRACE",
        "export -o OUT TRACE");
  }

  @BeforeEach
  void record() {
    trace = folder.resolve("t.jsonl");
    Invocation.of("run", "--trace", trace, "lesson:stash");
  }

  @ParameterizedTest
  @MethodSource("commands")
  void noCommandReplacesAFileOfAnotherKind(String line) throws IOException {
    Program lesson =
        Program.locate("lesson:stash", Optional.empty(), Optional.empty(), Limits.DEFAULT);
    Path otherOutput = folder.resolve("other");
    invoke(
        line.contains("--trace") ? "export -o OUT TRACE" : "run --trace OUT lesson:stash",
        otherOutput);

    for (Path work :
        List.of(
            otherOutput,
            Files.writeString(folder.resolve("main.cpp"), "int main() {}"),
            Files.writeString(folder.resolve("mine.toml"), "base = 'tls'"),
            Files.writeString(folder.resolve("h.expected"), "exit=0"),
            Files.writeString(folder.resolve("package.json"), "{\"notes\": []}"),
            Files.writeString(folder.resolve("index.html"), "<!DOCTYPE html><title>Me</title>"),
            Files.writeString(folder.resolve("README.md"), "# Stowaway checks"),
            Files.writeString(folder.resolve("pom.xml"), "<?xml version=\"1.0\"?><project/>"),
            Files.copy(lesson.binary(), folder.resolve("main")))) {
      byte[] before = Files.readAllBytes(work);

      invoke(line, work).assertSaysOnly(line.startsWith("run") ? 125 : 2, work + " is ");
      assertThat(work).hasBinaryContent(before);
    }
  }

  @ParameterizedTest
  @MethodSource("commands")
  void eachReplacesAnEmptyFileAndItsOwnOutputAndKeepsTheModeAndTheLink(String line)
      throws IOException {
    Path file = Files.createFile(folder.resolve("out.gz"));
    Path link = Files.createSymbolicLink(folder.resolve("link.gz"), file.getFileName());

    for (String mode : List.of("rw-------", "rw-rw-r--")) {
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));
      Files.setLastModifiedTime(file, FileTime.fromMillis(0));

      Invocation run = invoke(line, link);

      assertThat(run.status()).as(run.err()).isEqualTo(line.startsWith("explore") ? 1 : 0);
      assertThat(link).isSymbolicLink();
      assertThat(file).isNotEmptyFile();
      assertThat(Files.getLastModifiedTime(file).toMillis()).isPositive();
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo(mode);
    }
    assertThat(folder.toFile().list()).containsOnly("t.jsonl", "out.gz", "link.gz");
  }

  @Test
  void severalOutputsMayGoToOneDevice() {
    String line = "run --trace OUT --stats-json OUT lesson:stash";
    assertThat(invoke(line, Path.of("/dev/null")).status()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"run --trace", "check --isa=arm64 --json", "explore -o", "explain -o"})
  void anEmptyInputIsKeptUnderAnyOfItsNames(String command) throws IOException {
    Path source = Files.writeString(folder.resolve("h.cpp"), "#include \"vé 1.h\"\nint main() {}");
    Path header = Files.createFile(folder.resolve("vé 1.h"));
    Path stdin = Files.createFile(folder.resolve("h.STDIN"));

    for (Path input :
        List.of(
            header,
            Files.createLink(folder.resolve("hard"), header),
            Files.createSymbolicLink(folder.resolve("soft"), stdin))) {
      invoke(command + " OUT " + source, input)
          .assertSaysOnly(command.startsWith("run") ? 125 : 2, input + " is an input");
      assertThat(input).isEmptyFile();
    }
  }

  @Test
  void aLinkToAFileThatDoesNotExistYetCountsAsThatFile() throws IOException {
    Path file = folder.resolve("new");
    Path link = Files.createSymbolicLink(folder.resolve("link"), file);

    invoke("run --trace " + file + " --stats-json OUT lesson:stash", link)
        .assertSaysOnly(125, "two outputs");
    invoke("run --stats-json OUT lesson:stash", link);
    assertThat(file).content().contains("threadLocalAccesses");
  }

  @Test
  void theCourseLeavesAFolderWithSomeoneElsesIndexUntouched() throws IOException {
    Path site = Files.createDirectory(folder.resolve("site"));
    Path index = Files.writeString(site.resolve("index.html"), "<!DOCTYPE html><title>Me</title>");

    invoke("lessons -o OUT", site).assertSaysOnly(2, index + " is not the front page");
    assertThat(site.toFile().list()).containsOnly("index.html");

    Files.delete(index);
    assertThat(invoke("lessons -o OUT", site).status()).isZero();
    assertThat(invoke("lessons -o OUT", site).status()).isZero();
  }

  @Test
  void theApiRefusesAFileOfAnotherKindAndATraceInUse() throws IOException {
    Path notes = Files.writeString(folder.resolve("notes"), "mine");
    assertThatThrownBy(Simulation.of("lesson:stash").trace(notes)::run)
        .hasMessageContaining("is not a trace");
    assertThat(notes).hasContent("mine");

    String whole = Files.readString(trace);
    List<Throwable> refusals = new ArrayList<>();
    OutputStream startsAnotherRun =
        new OutputStream() {
          @Override
          public void write(int unused) {
            if (refusals.isEmpty()) {
              refusals.add(catchThrowable(Simulation.of("lesson:threads").trace(trace)::run));
            }
          }
        };
    Simulation.of("lesson:stash").trace(trace).stdout(startsAnotherRun).run();

    assertThat(refusals.get(0)).hasMessageContaining("another run is recording");
    assertThat(trace).hasContent(whole);
  }

  private Invocation invoke(String line, Path output) {
    return Invocation.of(
        Stream.of(line.split(" "))
            .map(word -> word.equals("OUT") ? output : word.equals("TRACE") ? trace : word)
            .toArray());
  }
}
