package dev.stowaway.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.simulator.debug.PacketReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Drives the real gdb through docs/gdb.md. Values and lines come from the programs' sources. */
@Execution(ExecutionMode.CONCURRENT)
class GdbTest {
  private static final Path STORY = Path.of("src/test/resources/gdb/story.cpp");
  private static final Path PROCESS = Path.of("src/test/resources/gdb/process.cpp");
  private static final String STORY_OUTPUT = "caught failed\ncounter 14\n";
  private static final String[] TRUE_CALLERS = {
    "#0  catcher ()", "#1 ", "outer ()", "#2 ", "main ()"
  };

  @TempDir Path folder;

  private static String build(String isa, String linkage) {
    return "--build=%s,gcc,O0,%s,-g".formatted(isa, linkage);
  }

  private static String line(String mark) throws IOException {
    List<String> lines = Files.readAllLines(STORY);
    return "story.cpp:"
        + (1
            + lines.indexOf(
                lines.stream()
                    .filter(each -> each.endsWith("// " + mark))
                    .findFirst()
                    .orElseThrow()));
  }

  @ParameterizedTest
  @CsvSource({"arm64,static", "x86-64,dynamic", "arm,static", "cortex-m,static"})
  void followsAThrowInBothDirections(String isa, String linkage) throws Exception {
    try (GdbSession gdb = GdbSession.of("run", build(isa, linkage), STORY)) {
      gdb.expect("reverse-stepi", "No more reverse-execution history");
      gdb.expect("tbreak " + line("SECOND"));
      gdb.expect("continue", "// SECOND");
      assertThat(List.of(gdb.print("counter"), gdb.print("half"), gdb.print("twice(21)")))
          .containsExactly("1", "0.5", "42");
      String registers = gdb.expect("info registers");
      gdb.expect("stepi 2");
      assertThat(gdb.expect("info registers")).isNotEqualTo(registers);
      gdb.expect("reverse-stepi 2");
      assertThat(gdb.expect("info registers")).isEqualTo(registers);
      gdb.expect("reverse-next", "// FIRST");
      assertThat(gdb.print("counter")).isEqualTo("0");

      gdb.expect("tbreak " + line("LAST"));
      gdb.expect("continue", "// LAST");
      gdb.expect("tbreak " + line("HANDLER"));
      gdb.expect("reverse-continue", "// HANDLER");
      gdb.expect("backtrace", TRUE_CALLERS);
      gdb.expect("monitor exceptions", "exception 1 (std::runtime_error", "caught in catcher()");
      watchesTheSlot(gdb);
      stepsOverInterceptedCalls(gdb);

      gdb.expect("watch counter");
      gdb.expect("reverse-continue", "Old value = 14", "New value = 4", "~Guard");
      gdb.expect("continue", "Old value = 4", "New value = 14", "~Guard");
      gdb.expect("delete");
      gdb.expect("rwatch counter");
      gdb.expect("continue", "Value = 14", "// LAST");
      gdb.expect("delete");
      if (isa.equals("arm") || isa.equals("cortex-m")) {
        refusesACallInAnItBlock(gdb);
      }
      if (isa.equals("cortex-m")) {
        // CPUID and FPCCR at reset (Cortex-M4 Technical Reference Manual, 4.2 and 7.3).
        gdb.expect("x/wx 0xe000ed00", "0x410fc24");
        gdb.expect("x/wx 0xe000ef34", "0xc0000000");
      }
      gdb.expect("continue", "exited with code 03");
      assertThat(gdb.result()).isEqualTo(new Invocation(3, STORY_OUTPUT, ""));
    }
  }

  private static void refusesACallInAnItBlock(GdbSession gdb) throws IOException {
    gdb.expect("tbreak *choose");
    gdb.expect("continue", "choose");
    for (String answer : List.of("= 8", "= 8", "IT block", "IT block", "= 8")) {
      gdb.expect("print twice(4)", answer);
      gdb.expect("stepi");
    }
  }

  private static void watchesTheSlot(GdbSession gdb) throws IOException {
    Matcher slot =
        Pattern.compile("catcher\\(\\): slot (\\w+) holds (\\w+), in place of")
            .matcher(gdb.expect("monitor slots"));
    assertThat(slot.find()).isTrue();
    gdb.expect("monitor records", "record " + slot.group(2), "exception 1", slot.group(1));
    gdb.expect("watch *(void **) " + slot.group(1));
    gdb.expect("reverse-continue", "Old value = (void *) " + slot.group(2), "<outer()+");
    gdb.expect("continue", "<outer()+", "New value = (void *) " + slot.group(2), "catcher ()");
    gdb.expect("delete");
  }

  private static void stepsOverInterceptedCalls(GdbSession gdb) throws IOException {
    gdb.expect("catch throw");
    gdb.expect("reverse-continue", "exception thrown");
    gdb.expect("reverse-continue", "No more reverse-execution history");
    gdb.expect("continue", "exception thrown");
    gdb.expect("up", "thrower (depth=6)", "// THROW");
    assertThat(gdb.print("local")).isEqualTo("42");
    assertThat(gdb.expect("x/4i __cxa_throw", "__cxa_throw"))
        .doesNotContain("brk", "bkpt", "(bad)");
    gdb.expect("delete");
    gdb.expect("tcatch catch");
    gdb.expect("continue", "exception caught");
    gdb.expect("up", "catcher ()");
    gdb.expect("tbreak *__cxa_end_catch");
    gdb.expect("continue", "__cxa_end_catch");
    gdb.expect("stepi");
    gdb.expect("backtrace", TRUE_CALLERS);
    gdb.expect("reverse-stepi", "__cxa_end_catch");
  }

  @ParameterizedTest
  @CsvSource({
    "x86-64,dynamic,stock",
    "x86-64,dynamic,saved-register",
    "arm64,static,tls",
    "cortex-m,static,native"
  })
  void showsTheTrueCallersUnderOtherSchemes(String isa, String linkage, String scheme)
      throws Exception {
    try (GdbSession gdb = GdbSession.of("run", "--scheme", scheme, build(isa, linkage), STORY)) {
      gdb.expect("tbreak " + line("CALL"));
      gdb.expect("continue", "// CALL");
      gdb.expect("next", "catch (const std::exception& e)");
      gdb.expect("next", "// HANDLER");
      gdb.expect("backtrace", TRUE_CALLERS);
      // The observer listens at the first instruction, and a catchpoint is past the prologue.
      callsAFunctionAt(scheme.equals("stock") ? "tbreak *__cxa_throw" : "tcatch throw", gdb);
      gdb.expect("set var counter = 7");
      gdb.expect("next 2");
      gdb.expect("reverse-stepi");
      gdb.expect("detach");
      assertThat(gdb.result()).isEqualTo(new Invocation(3, "caught failed\ncounter 7\n", ""));
    }
  }

  private static void callsAFunctionAt(String stopAtThrow, GdbSession gdb) throws IOException {
    gdb.expect(stopAtThrow);
    gdb.expect("reverse-continue", "__cxa_throw");
    assertThat(List.of(gdb.print("twice(1)"), gdb.print("twice(2)"))).containsExactly("2", "4");
    gdb.expect("backtrace", "__cxa_throw", "thrower (depth=6)", "catcher ()");
    gdb.expect("tbreak " + line("HANDLER"));
    gdb.expect("continue", "// HANDLER");
    assertThat(gdb.expect("monitor exceptions", "exception 1")).doesNotContain("exception 2");
  }

  @ParameterizedTest
  @CsvSource({"arm64,static", "x86-64,dynamic", "arm,dynamic"})
  void showsThreadsAndKeepsTheirSchedule(String isa, String linkage) throws Exception {
    try (GdbSession gdb = GdbSession.of("run", build(isa, linkage), PROCESS, "threads")) {
      gdb.expect("break arrived");
      gdb.expect("continue", "Thread 2 hit", "id=0");
      gdb.expect("continue", "Thread 3 hit", "id=1");
      gdb.expect(
          "info sharedlibrary", linkage.equals("dynamic") ? "libstdc++" : "stowaway-runtime");
      gdb.expect("thread apply all -ascending print mine", "= 1\n", "= 100\n", "= 101");
      gdb.expect("reverse-continue", "Thread 2 hit", "id=0");
      gdb.expect("delete");
      gdb.expect("finish", "worker (id=0)");
      gdb.expect("next 30");
      if (linkage.equals("static")) {
        // gdb cannot step by lines through a stripped library.
        gdb.expect("finish");
        gdb.expect("next 100", "The thread that was being stepped has exited");
      }
      gdb.expect("continue", "exited normally");
      assertThat(gdb.result())
          .isEqualTo(Invocation.of("run", build(isa, linkage), PROCESS, "threads"));
    }
  }

  @ParameterizedTest
  @CsvSource({"arm64,static", "x86-64,dynamic", "arm,static"})
  void stopsAtSignalsAndSeesThroughTerminate(String isa, String linkage) throws Exception {
    try (GdbSession gdb = GdbSession.of("run", build(isa, linkage), PROCESS, "signals")) {
      gdb.expect("continue", "SIGUSR1");
      // SIGUSR1 and SI_TKILL.
      assertThat(gdb.print("{$_siginfo.si_signo, $_siginfo.si_code}")).isEqualTo("{10, -6}");
      gdb.expect("signal 0", "SIGUSR1");
      gdb.expect("stepi", "on_signal");
      gdb.expect("backtrace", "on_signal", "<signal handler called>", "raise");
      gdb.expect("tbreak done");
      gdb.expect("continue", "done ()");
      assertThat(gdb.print("signals")).isEqualTo("1");
      gdb.expect("signal SIGUSR1", "SIGABRT");
      gdb.expect("tbreak __gnu_cxx::__verbose_terminate_handler");
      gdb.expect("reverse-continue", "__verbose_terminate_handler");
      gdb.expect("backtrace", "<runtime: std::terminate>", "uncaught (local=42)", "main (");
      gdb.expect("continue", "SIGABRT");
      gdb.expect("continue", "terminated with signal SIGABRT");
      assertThat(gdb.result().status()).isEqualTo(134);
      assertThat(gdb.result().out()).isEqualTo("2 signals\n");
      assertThat(gdb.result().err()).containsOnlyOnce("terminate called");
    }
  }

  @ParameterizedTest
  @CsvSource({"arm64,static", "x86-64,dynamic", "arm,static", "cortex-m,static"})
  void ctrlCStopsALoop(String isa, String linkage) throws Exception {
    try (GdbSession gdb = GdbSession.of("run", build(isa, linkage), STORY)) {
      gdb.expect("tbreak main");
      gdb.expect("continue");
      gdb.expect("set var spins = 1");
      if (isa.equals("arm")) {
        gdb.expect("monitor event 99999");
      }
      gdb.interruptAfter("counter 14");
      gdb.expect("kill");
      assertThat(gdb.result()).isEqualTo(new Invocation(137, STORY_OUTPUT, ""));
    }
  }

  @Test
  void readsInputAndWritesFilesOnce() throws Exception {
    Path log = Files.writeString(folder.resolve("log"), "old\n");
    Object[] command = {
      "run", "--writable-dir", folder, build("arm64", "static"), PROCESS, "files", log
    };
    try (GdbSession gdb = new GdbSession("a\nb\nc\n", command).attach()) {
      gdb.expect("break done");
      for (int turn = 0; turn < 2; turn++) {
        gdb.expect("continue");
        // Two changes in one place are not the start and the end of a call by gdb.
        gdb.expect("set var signals = " + (1 + turn));
      }
      gdb.expect("reverse-continue", "done ()");
      assertThat(gdb.expect("up") + gdb.print("line")).contains("\"a\\n");
      gdb.expect("delete");
      gdb.expect("continue", "exited normally");
      assertThat(gdb.result()).isEqualTo(new Invocation(0, "read a\nread b\nread c\n", ""));
      assertThat(log).hasContent("old\na\nb\nc\n");
    }
  }

  @Test
  void stopsAtADeadlock() throws Exception {
    try (GdbSession gdb = GdbSession.of("run", build("arm64", "static"), PROCESS, "deadlock")) {
      gdb.expect("continue", "deadlock: every thread waits", "pause");
      gdb.expect("continue", "exited with code 0174");
      assertThat(gdb.result().status()).isEqualTo(124);
    }
  }

  @ParameterizedTest
  @CsvSource({"arm64,static", "x86-64,dynamic", "arm,static", "cortex-m,static"})
  void goesToTheEventsOfATrace(String isa, String linkage) throws Exception {
    Path trace = folder.resolve("story.jsonl");
    Invocation.of("run", "--trace", trace, build(isa, linkage), STORY);
    try (GdbSession gdb = GdbSession.of("replay", trace)) {
      gdb.expect("monitor event " + firstEvent(trace, "begin-catch"));
      gdb.expect("continue", "(begin-catch)", "catcher ()");
      gdb.expect(
          "info sharedlibrary", linkage.equals("dynamic") ? "libstdc++" : "stowaway-runtime");
      gdb.expect("monitor event " + firstEvent(trace, "landing"));
      gdb.expect("continue", "(landing)", "thrower (depth=6)");
      gdb.expect("monitor event 99999");
      gdb.expect("continue", "The run ends after");
      gdb.expect("continue", "exited with code 03");
      assertThat(gdb.result()).isEqualTo(new Invocation(0, STORY_OUTPUT, ""));
    }
  }

  private static String firstEvent(Path trace, String kind) {
    return Invocation.of("replay", "--kind", kind, trace)
        .out()
        .lines()
        .skip(1)
        .findFirst()
        .orElseThrow()
        .strip()
        .split(" ")[0];
  }

  @Test
  void debugsAFailureByItsToken() throws Exception {
    String[] program = {"--scheme=pthread-key", "--isa=arm64", "corpus:threads_throw_and_rethrow"};
    String report = Invocation.of("explore", program[0], program[1], program[2]).out();
    String token = report.replaceFirst("(?s).*\ntoken: (\\S+).*", "$1");
    assertThat(token).matches("v1-.*t\\d.*");
    Object[] command = {"run", "--schedule", token, program[0], program[1], program[2]};
    Invocation plain = Invocation.of(command);
    try (GdbSession gdb = GdbSession.of(command)) {
      gdb.expect(
          "continue", plain.err().lines().findFirst().orElseThrow().replace("stowaway: ", ""));
      gdb.expect("reverse-stepi 2");
      gdb.expect("detach");
      assertThat(gdb.result()).isEqualTo(plain);
    }
  }

  @ParameterizedTest
  @CsvSource({"arm64", "x86-64"})
  void stepsIntoTheHandlerThatAScheduleDelivers(String isa) throws Exception {
    try (GdbSession gdb =
        GdbSession.of("run", "--schedule=v1s-1.0s1", "--isa", isa, "lesson:stash")) {
      gdb.expect("continue", "SIGUSR1");
      gdb.expect("stepi", "<runtime: signal handler>");
      gdb.expect("backtrace", "<signal handler called>", "__cxa_throw", "update()", "main");
    }
  }

  @Test
  void theManualsSessionGoesAsShown() throws Exception {
    List<ManualPage.Block> blocks = ManualPage.named("gdb.md").blocks();
    Path source = Files.writeString(folder.resolve("rethrow.cpp"), blocks.get(0).text());
    String command =
        blocks.get(1).text().strip().replaceAll("^stowaway | --gdb 1234| rethrow.cpp", "");
    try (GdbSession gdb =
        GdbSession.of(Stream.concat(Stream.of(command.split(" ")), Stream.of(source)).toArray())) {
      String[] steps = blocks.get(2).text().split("\\(gdb\\) ");
      assertThat(steps).hasSizeGreaterThan(5);
      for (String step : List.of(steps).subList(1, steps.length)) {
        gdb.expect(
            step.lines().findFirst().orElseThrow(), step.lines().skip(1).toArray(String[]::new));
      }
    }
  }

  @Test
  void speaksOnTheStandardStreams() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String remote =
        "target remote | '%s' -XX:TieredStopAtLevel=1 %s run --gdb - lesson:first-throw"
            .formatted(java, Main.class.getName());
    ProcessBuilder gdb =
        new ProcessBuilder("gdb-multiarch", "-nx", "-batch", "-ex", remote, "-ex", "continue");
    gdb.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    Process process = gdb.redirectOutput(folder.resolve("out").toFile()).start();
    assertThat(new String(process.getErrorStream().readAllBytes(), UTF_8))
        .contains("caught error 22");
    assertThat(folder.resolve("out"))
        .content()
        .contains("exited normally")
        .doesNotContain("caught");
  }

  static Stream<Arguments> badClients() {
    return Stream.of(
        Arguments.of("", "connection was dropped"),
        Arguments.of(PacketReader.frame("vCont;c"), "connection was dropped"),
        Arguments.of("GET / HTTP/1.1\r\n", "the byte 0x47 outside a packet"),
        Arguments.of("$g#00", "wrong checksum"),
        Arguments.of(PacketReader.frame("m40,\033[2J"), "\"m40,\\x1b[2J\""),
        Arguments.of(PacketReader.frame("M40,1:f"), "half a byte"),
        Arguments.of(PacketReader.frame("vCont;x"), "the action \"x\""),
        Arguments.of("$" + "g".repeat(PacketReader.MAX_SIZE + 1), "more than 131072 bytes"));
  }

  @ParameterizedTest
  @MethodSource("badClients")
  void aBadClientEndsTheRunWithOneLine(String sent, String cause) throws Exception {
    GdbSession session = new GdbSession("", "run", build("arm64", "static"), PROCESS, "spin");
    try (Socket client = new Socket(InetAddress.getLoopbackAddress(), session.port())) {
      client.getOutputStream().write(sent.getBytes(ISO_8859_1));
      client.shutdownOutput();
      session.result().assertSaysOnly(125, cause);
    }
  }

  @Test
  void gdbCanReadNoFileButTheProgramsOwn() throws Exception {
    Path secret = Files.writeString(folder.resolve("secret"), "secret");
    try (GdbSession gdb = GdbSession.of("run", "--dir", folder, "lesson:first-throw")) {
      gdb.expect("remote get %s %s".formatted(secret, folder.resolve("copy")), "No such file");
    }
  }

  @Test
  void refusesWhatCannotWork() throws IOException {
    Invocation.of("run", "--gdb", "70000", "lesson:stash").assertSaysOnly(125, "is not a port");
    Invocation.of("run", "--gdb", "0", "--stats", "lesson:stash").assertSaysOnly(125, "--stats");
    Invocation.of("replay", "--gdb", "0", "--verify", "t.jsonl").assertSaysOnly(2, "--verify");
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Invocation.of("run", "--gdb", taken.getLocalPort(), "lesson:stash")
          .assertSaysOnly(125, "cannot listen", "choose another");
    }
  }
}
