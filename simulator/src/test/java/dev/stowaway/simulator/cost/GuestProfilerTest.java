package dev.stowaway.simulator.cost;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.compile.NativeRuntime;
import dev.stowaway.programs.compile.RuntimeSize;
import dev.stowaway.programs.host.Subprocess;
import dev.stowaway.programs.host.Tool;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class GuestProfilerTest {
  private static final SchemeChoice STOCK = SchemeChoice.builtin(SchemeChoice.STOCK, Map.of());

  /**
   * Every operation once, between two marks. All of its own functions have "probe" in their names.
   */
  private static final String EVERYTHING =
      """
      #include <exception>
      extern "C" [[gnu::noipa]] void cost_mark(long) {}
      volatile int sink;
      struct probe_guard { [[gnu::noipa]] ~probe_guard() { sink = std::uncaught_exceptions(); } };
      struct probe_error { [[gnu::noipa]] ~probe_error() { for (int i = 0; i < 500; i++) sink = i; } };
      [[gnu::noipa]] void probe_throw() { probe_guard guard; throw probe_error(); }
      [[gnu::noipa]] void probe_round() {
        try { try { probe_throw(); } catch (...) { throw; } } catch (probe_error&) {}
      }
      int main() { probe_round(); cost_mark(1); probe_round(); cost_mark(0); }
      """;

  private static final Pattern NOT_RUNTIME =
      Pattern.compile("probe|^main|cost_mark|malloc|^_*(libc_|int_)?c?free(_r)?$|__retarget_lock");

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(Target.class)
  void instructionsAgreeWithQemusLog(Target target) throws IOException {
    Path binary = compile(EVERYTHING, target);
    Marks marks = new Marks(0);

    Run.execute(RunSpec.of(binary).withScheme(STOCK), Streams.none(), marks);

    Sample sample = marks.samples().get(0);

    assertThat(sample.guestTotal().instructions())
        .isCloseTo(countUnderQemu(binary, target), withinPercentage(1));
    assertThat(
            sample.guest().entrySet().stream()
                .map(each -> each.getKey().key() + " " + each.getValue().calls()))
        .containsExactly(
            "throw 1", "rethrow 1", "resume 1", "begin-catch 2", "end-catch 2", "query 1");
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64"})
  void peakStackIsWhatPaintingTheStackShows(Target target) {
    String source =
        """
        #include <cstdio>
        extern "C" [[gnu::noipa]] void cost_mark(long) {}
        unsigned char* top;
        [[gnu::noipa]] void note() { top = static_cast<unsigned char*>(__builtin_dwarf_cfa()); }
        [[gnu::noipa]] void job() { try { note(); throw 1; } catch (int) {} }
        int main() {
          job();
          cost_mark(1);
          volatile unsigned char* stack = top;
          for (int i = 1; i <= 8192; i++) stack[-i] = 0xa5;
          job();
          int used = 8192;
          while (stack[-used] == 0xa5) used--;
          cost_mark(0);
          std::printf("%d", used);
        }
        """;
    Marks marks = new Marks(0);
    ByteArrayOutputStream out = new ByteArrayOutputStream();

    Run.execute(
        RunSpec.of(compile(source, target)).withScheme(STOCK),
        Streams.none().withOutput(out),
        marks);

    // The last frame may have padding that is never written, and on x86-64 a red zone that is.
    long painted = Long.parseLong(out.toString(UTF_8));

    assertThat(marks.samples().get(0).guestTotal().peakStack())
        .isCloseTo(painted, withinPercentage(2));
  }

  /** Painting shows less here, since libgcc's deepest frame has room that it never writes. */
  @ParameterizedTest
  @EnumSource(names = {"ARM", "CORTEX_M"})
  void peakStackIsTheLowestStackPointerUnderQemu(Target target) throws IOException {
    Path binary =
        compile(
            """
    extern "C" [[gnu::noipa]] void cost_mark(long) {}
    int main() { cost_mark(1); try { throw 1; } catch (int) {} cost_mark(0); }
    """,
            target);
    Marks marks = new Marks(0);

    Run.execute(RunSpec.of(binary).withScheme(STOCK), Streams.none(), marks);

    String log = Files.readString(qemuLog(binary, target, "exec,cpu,nochain"));
    List<Long> pointers =
        Pattern.compile("R13=(\\w+)")
            .matcher(log.substring(log.indexOf("cost_mark"), log.lastIndexOf("cost_mark")))
            .results()
            .map(match -> Long.parseLong(match.group(1), 16))
            .toList();
    assertThat(marks.samples().get(0).guestTotal().peakStack())
        .isEqualTo(pointers.get(0) - Collections.min(pointers));
  }

  @ParameterizedTest
  @CsvSource({"arm64, ''", "arm64, -march=armv8.1-a", "x86-64, ''", "arm, ''", "cortex-m, ''"})
  void atomicsAndThreadPointerReadsAreSeenInTheInstructions(String isa, String flag) {
    String source =
        """
        // link-options: --wrap=__cxa_current_exception_type
        extern "C" [[gnu::noipa]] void cost_mark(long) {}
        extern "C" void* __cxa_current_exception_type();
        #ifndef __linux__
        asm(".thumb_func; .global __aeabi_read_tp; .type __aeabi_read_tp, %function; __aeabi_read_tp: movs r0, #0; bx lr");
        #endif
        int shared;
        void* volatile sink;
        [[gnu::noipa]] void read() { sink = __builtin_thread_pointer(); }
        extern "C" void* __wrap___cxa_current_exception_type() {
          int expected = __atomic_add_fetch(&shared, 1, __ATOMIC_SEQ_CST);
          __atomic_compare_exchange_n(&shared, &expected, 5, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
          shared = __atomic_exchange_n(&shared, 7, __ATOMIC_SEQ_CST);
          read();
          read();
          return nullptr;
        }
        int main() { read(); cost_mark(1); __cxa_current_exception_type(); read(); cost_mark(0); }
        """;
    Build build = Build.standard(Target.named(isa));
    Path binary =
        new CompilerDriver()
            .compile(
                TestProgram.of("counted", source),
                flag.isEmpty() ? build : build.withExtraFlags(flag));
    Marks marks = new Marks(0);

    Run.execute(RunSpec.of(binary).withScheme(STOCK), Streams.none(), marks);

    GuestCounts counts = marks.samples().get(0).guestTotal();
    assertThat(counts.atomicOperations()).isEqualTo(3);
    assertThat(counts.threadPointerReads()).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource(Target.class)
  void aProposalsBytesAreItsOwnSections(Target target) {
    String source =
        """
        char pool[1000];
        extern const char table[300] = {1};
        asm(".text; .balign 4; .global filler; filler: .space 48");
        """;
    NativeRuntime runtime = NativeRuntime.ofSource(TestProgram.of("sized", source));
    TestProgram program = TestProgram.of("measured", EVERYTHING);

    RuntimeSize size =
        new CompilerDriver()
            .runtimeSize(program, Build.standard(target), Optional.of(runtime))
            .orElseThrow();

    assertThat(size.proposal()).isEqualTo(new RuntimeSize.Bytes(48, 300, 1000));
    assertThat(size.toolchain().code()).isBetween(4_000L, 40_000L);
  }

  private static Path compile(String source, Target target) {
    return new CompilerDriver().compile(TestProgram.of("measured", source), Build.standard(target));
  }

  /** With one instruction in each block, qemu logs each instruction with its function's name. */
  private Path qemuLog(Path binary, Target target, String items) {
    Path log = folder.resolve("qemu.log");
    Tool qemu =
        target
            .qemu()
            .orElse(new Tool(List.of("qemu-" + target.triple().split("-", -1)[0]), "qemu-user"));
    List<String> command =
        new ArrayList<>(
            List.of(qemu.require().toString(), "-singlestep", "-d", items, "-D", log.toString()));
    if (!target.isLinux()) {
      command.addAll(
          List.of(
              "-machine mps2-an386 -nodefaults -display none -semihosting -kernel".split(" ", -1)));
    }
    if (target == Target.ARM64) {
      // The C library chooses its memcpy by the CPU, and qemu's default one has SVE.
      command.addAll(List.of("-cpu", "cortex-a72"));
    }
    command.add(binary.toString());
    assertThat(
            Subprocess.run("qemu", new ProcessBuilder(command), "", Duration.ofMinutes(2)).status())
        .isZero();
    return log;
  }

  private long countUnderQemu(Path binary, Target target) throws IOException {
    try (Stream<String> lines = Files.lines(qemuLog(binary, target, "exec,nochain"))) {
      return lines
          .map(line -> line.substring(line.lastIndexOf(']') + 1).strip())
          .dropWhile(function -> !function.equals("cost_mark"))
          .dropWhile("cost_mark"::equals)
          .takeWhile(function -> !function.equals("cost_mark"))
          .filter(NOT_RUNTIME.asPredicate().negate())
          .count();
    }
  }
}
