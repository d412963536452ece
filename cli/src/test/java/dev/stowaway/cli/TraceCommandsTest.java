package dev.stowaway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.cli.commands.StowawayCommand;
import dev.stowaway.cli.output.Console;
import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.lessons.Lessons;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Target;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TraceCommandsTest {
  @TempDir Path folder;
  private Path trace;

  @BeforeEach
  void recordALesson() {
    trace = folder.resolve("a trace.jsonl");
    assertThat(Invocation.of("run", "--trace", trace, "lesson:stash").status()).isZero();
  }

  @Test
  void theDemoTellsARealStashOnOneScreen() throws IOException {
    String stash =
        Files.readString(trace)
            .lines()
            .filter(l -> l.contains("\"stash\","))
            .findFirst()
            .orElseThrow();
    String displaced = stash.replaceAll(".*\"displaced\":\"(\\w+)\".*", "$1");
    String record = stash.replaceAll(".*\"value\":\"(\\w+)\".*", "$1");

    Invocation demo = Invocation.of("demo");

    assertThat(demo.out())
        .containsSubsequence(
            "throw Error{42};",
            "before  " + displaced,
            "after   " + record,
            record + " is outside text",
            "holds " + displaced + " again",
            "Thread-local accesses: 0.");
    assertThat(demo.out().lines()).hasSizeLessThan(30).allMatch(line -> line.length() <= 80);
    assertThat(demo.status()).isZero();
  }

  @Test
  void replayPrintsFiltersAndShowsAState() {
    List<String> stashes = Invocation.of("replay", "--kind", "stash", trace).out().lines().toList();
    String number = stashes.get(1).strip().split(" ")[0];

    assertThat(stashes).hasSize(4);
    assertThat(Invocation.of("replay", "--at", number, trace).out())
        .containsSubsequence(
            "update()  stash.cpp:14", "(a record)", "main", "unwinding exception #1");
    Invocation.of("replay", "--at", 9999, trace).assertSaysOnly(2, "has no event 9999");
    Invocation.of("replay", "--at", 1, "--verify", trace).assertSaysOnly(2, "choose one");
    Invocation.of("replay", folder).assertSaysOnly(2, "cannot read");
  }

  @Test
  void aTraceCanBeReadFromAPipe() throws IOException, InterruptedException {
    Path pipe = folder.resolve("pipe");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    Process writer = new ProcessBuilder("cp", trace.toString(), pipe.toString()).start();
    try {
      assertThat(Invocation.of("replay", pipe)).isEqualTo(Invocation.of("replay", trace));
    } finally {
      writer.destroy();
    }
  }

  @Test
  void verifyHasAStatusForEachVerdict() throws IOException {
    String whole = Files.readString(trace);
    assertThat(Invocation.of("replay", "--verify", trace).status()).isZero();

    Files.writeString(trace, whole.replace("caught error 42", "caught error 43"));
    Invocation changed = Invocation.of("replay", "--verify", trace);
    assertThat(changed.out()).containsSubsequence("recorded:", "error 43", "replayed:", "error 42");
    assertThat(changed.status()).isEqualTo(1);

    Files.writeString(trace, whole.substring(0, whole.length() / 2));
    Invocation cut = Invocation.of("replay", "--verify", trace);
    assertThat(cut.out()).contains("is cut short");
    assertThat(cut.status()).isEqualTo(3);
  }

  @Test
  void theProgramIsFoundWhereItMovedToAndMustHaveItsHash() throws IOException {
    Path program = Files.copy(Lessons.named("stash").binary(Target.ARM64), folder.resolve("p"));
    Invocation.of("run", "--trace", trace, program);
    Path moved = Files.move(program, folder.resolve("renamed"));

    Invocation.of("replay", "--verify", trace).assertSaysOnly(2, "is not here", "--program");
    assertThat(Invocation.of("replay", "--verify", "--program", moved, trace).status()).isZero();
    Files.writeString(moved, "x", StandardOpenOption.APPEND);
    Invocation.of("replay", "--verify", "--program", moved, trace)
        .assertSaysOnly(2, "hash differs");
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = EnumSource.Mode.EXCLUDE)
  void anEmbeddedProgramVerifiesWithoutItsFiles(Target target) throws IOException {
    Path program = copyWithLibrariesApart(target);
    Path libraries = folder.resolve("libs");
    Path embedded = folder.resolve("embedded.gz");
    assertThat(
            Invocation.of("run", "--trace", trace, "--library-path", libraries, program).status())
        .isZero();
    Invocation.of("run", "--trace", embedded, "--embed", "--library-path", libraries, program);

    Invocation.of("replay", "--verify", trace).assertSaysOnly(2, "cannot grant a folder");
    assertThat(Invocation.of("replay", "--verify", "--library-path", libraries, trace).status())
        .isZero();
    for (Path library : list(libraries)) {
      Files.writeString(library, "x", StandardOpenOption.APPEND);
    }
    Invocation.of("replay", "--verify", "--library-path", libraries, trace)
        .assertSaysOnly(2, "is not the library that was recorded");
    Files.delete(program);
    assertThat(Invocation.of("replay", "--verify", embedded).out()).startsWith("Verified");
    assertThat(Invocation.of("replay", "--scheme", "tls", embedded).out())
        .contains("B: " + program);
  }

  @Test
  void aTraceNamesNoSchemeFileAndNoPlaceOutsideItsFolder() throws IOException {
    Invocation.of("run", "--trace", trace, "--embed", "lesson:stash");
    String whole = Files.readString(trace);

    Files.writeString(trace, whole.replace("\"ra-slot\"", "\"Mine.java\""));
    Invocation.of("replay", "--verify", trace).assertSaysOnly(2, "a trace cannot load");
    Files.writeString(trace, whole.replace("[\"stash.elf\"]", "[\"../../escaped\"]"));
    Invocation.of("replay", "--verify", trace).assertSaysOnly(2, "outside the guest's folders");
  }

  @Test
  void aTomlProposalIsRecordedByItsMeaning() throws IOException {
    String text = "base = 'ra-slot'\n[settings]\nscan-stack = false\n";
    Path proposal = Files.writeString(folder.resolve("mine.toml"), text);
    Invocation.of("run", "--trace", proposal, "--scheme", proposal, "lesson:stash")
        .assertSaysOnly(125, "name of a proposal");
    Invocation.of("run", "--trace", trace, "--scheme", proposal, "lesson:stash");

    assertThat(trace)
        .content()
        .contains("\"scheme\":\"ra-slot\",\"settings\":{\"scan-stack\":\"off\"}", "mine.toml");
    assertThat(Invocation.of("replay", "--verify", "--scheme", proposal, trace).status()).isZero();
    Invocation.of("replay", "--verify", "--scheme", proposal, "--set", "scan-stack=on", trace)
        .assertSaysOnly(2, "other settings");
    Files.delete(proposal);
    assertThat(Invocation.of("replay", "--verify", trace).out()).startsWith("Verified");
  }

  @Test
  void aJavaProposalIsLoadedOnlyWhenTheCommandLineNamesIt() throws IOException {
    String tutorial = Files.readString(Path.of("../docs/proposals.md"));
    String source = tutorial.split("```java\n", -1)[1].split("```", -1)[0];
    Path proposal = Files.writeString(folder.resolve("PerThread.java"), source);
    Invocation.of("run", "--trace", trace, "--scheme", proposal, "lesson:stash");

    Invocation.of("replay", "--verify", trace).assertSaysOnly(2, "PerThread.java", "--scheme");
    Invocation.of("replay", "--verify", "--scheme", "tls", trace)
        .assertSaysOnly(2, "PerThread.java");
    assertThat(Invocation.of("replay", "--verify", "--scheme", proposal, trace).out())
        .startsWith("Verified");
  }

  @ParameterizedTest
  @CsvSource({"Broken pipe, 0, 0", "No space left on device, 2, 1"})
  void replayStopsWhenItsOutputFails(String error, int status, int messages) throws IOException {
    // A replay that read on would reach the damaged line, and complain of that.
    StringBuilder text = new StringBuilder(Files.readAllLines(trace).get(0));
    for (int n = 1; n <= 2000; n++) {
      text.append("\n{\"n\":" + n + ",\"thread\":1,\"event\":\"work-dropped\",\"work\":1}");
    }
    Files.writeString(trace, text.append("\ndamaged\n"));
    OutputStream failing =
        new OutputStream() {
          @Override
          public void write(int unused) throws IOException {
            throw new IOException(error);
          }
        };
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Console console = Console.of(InputStream.nullInputStream(), failing, err, false);

    assertThat(StowawayCommand.execute(console, "replay", trace.toString())).isEqualTo(status);
    assertThat(err.toString(UTF_8).lines()).hasSize(messages).allMatch(l -> l.contains(error));

    Console other = Console.of(InputStream.nullInputStream(), failing, err, false);
    assertThat(StowawayCommand.execute(other, "lessons")).isEqualTo(status);
  }

  @Test
  void aRunThatCannotStartLeavesTheOldTrace() throws IOException {
    String before = Files.readString(trace);

    Invocation.of("run", "--trace", trace, "--scheme", "stock", "lesson:stash")
        .assertSaysOnly(125, "no runtime");
    Invocation.of("run", "--trace", trace, "absent").assertSaysOnly(125, "absent");
    Invocation.of("export", trace, "-o", trace).assertSaysOnly(2, "is a trace, not");

    assertThat(trace).hasContent(before);
    Invocation.of("run", "--trace", folder.resolve("no/t"), "lesson:stash")
        .assertSaysOnly(125, "cannot write");
  }

  @Test
  void soDoesOneThatStartsAndCannotGoOn() throws IOException {
    String before = Files.readString(trace);
    Path counts = Files.writeString(folder.resolve("counts.json"), "{\"threadLocalAccesses\": 7}");
    Path program = copyWithLibrariesApart(Target.ARM64);

    Invocation.of("run", "--trace", trace, "--stats-json", counts, program)
        .assertSaysOnly(125, "--library-path", "is left as it was");
    assertThat(trace).hasContent(before);
    assertThat(counts).hasContent("{\"threadLocalAccesses\": 7}");
    assertThat(folder.toFile().list()).containsOnly("a trace.jsonl", "counts.json", "bin", "libs");

    Files.delete(trace);
    Invocation.of("run", "--trace", trace, program);
    assertThat(Invocation.of("replay", trace).out()).contains("--library-path");
  }

  @Test
  void aTraceReplacesNoLibraryAndNoOtherOutput() throws IOException {
    Path program = copyWithLibrariesApart(Target.ARM64);
    Path library = list(folder.resolve("libs")).get(0);
    byte[] before = Files.readAllBytes(library);
    Invocation.of("run", "--trace", library, "--library-path", library.getParent(), program)
        .assertSaysOnly(125, "is a program or a library");
    assertThat(library).hasBinaryContent(before);

    Path file = folder.resolve("new");
    Invocation.of("run", "--trace", file, "--stats-json", folder.resolve("bin/../new"), program)
        .assertSaysOnly(125, "two outputs");
    Invocation.of("check", "--json", file, "--junit", file, program)
        .assertSaysOnly(2, "two outputs");
    assertThat(file).doesNotExist();
  }

  @Test
  void diffAndReplayUnderAnotherSchemeShowWhereRunsPart() {
    Path other = folder.resolve("other.gz");
    Invocation.of("run", "--trace", other, "--isa", "x86-64", "--scheme", "tls", "lesson:stash");
    assertThat(Invocation.of("diff", trace, other).status()).isZero();

    Invocation.of("run", "--trace", other, "lesson:fibers");
    assertThat(Invocation.of("diff", trace, other).status()).isEqualTo(1);
    Invocation underTls = Invocation.of("replay", "--scheme", "tls", other);
    assertThat(underTls.out()).contains("The runs part in standard output");
    assertThat(underTls.status()).isEqualTo(1);
  }

  @Test
  void exportWritesTraceEvents() {
    Path json = folder.resolve("out.json");

    assertThat(Invocation.of("export", trace, "-o", json).status()).isZero();
    assertThat(json).content().startsWith("{\"traceEvents\":[").contains("handler in try_update()");
  }

  private Path copyWithLibrariesApart(Target target) throws IOException {
    TestProgram source = Corpus.named("shared_library_throws");
    Path built = new CompilerDriver().compile(source, source.defaultBuild(target).orElseThrow());
    Path libraries = Files.createDirectory(folder.resolve("libs"));
    for (Path file : list(built.getParent())) {
      if (file.toString().endsWith(".so")) {
        Files.copy(file, libraries.resolve(file.getFileName()));
      }
    }
    return Files.copy(built, Files.createDirectory(folder.resolve("bin")).resolve("program"));
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }
}
