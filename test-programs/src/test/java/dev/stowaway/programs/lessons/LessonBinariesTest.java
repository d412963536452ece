package dev.stowaway.programs.lessons;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.host.Subprocess;
import dev.stowaway.programs.toolchain.Target;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The committed binaries are up to date, and their code shows what the lessons say of it. */
class LessonBinariesTest {
  private static final Path RESOURCES = Path.of("src/main/resources/lessons");
  private static final int MAX_BYTES = 16 << 10;
  private static final List<String> ENTRY_POINTS =
      List.of(
          "__gxx_personality_v0",
          "_Unwind_RaiseException",
          "_Unwind_Resume",
          "__cxa_throw",
          "__cxa_rethrow",
          "__cxa_begin_catch",
          "__cxa_end_catch",
          "__cxa_get_exception_ptr",
          "__cxa_allocate_exception",
          "__cxa_free_exception",
          "_ZSt9terminatev",
          "_ZSt13get_terminatev",
          "_ZSt17current_exceptionv",
          "_ZSt19uncaught_exceptionsv",
          "abort");

  @Test
  void nothingHasChangedSinceTheBinariesWereBuilt() throws Exception {
    List<Path> files =
        new ArrayList<>(
            List.of(
                Path.of("../scripts/build-lessons"), RESOURCES.resolveSibling("cortex-m/rtos.h")));
    try (Stream<Path> tree = Files.walk(RESOURCES)) {
      tree.filter(Files::isRegularFile)
          .filter(file -> !file.toString().matches(".*\\.(md|expected)"))
          .forEach(files::add);
    }
    List<String> sums = new ArrayList<>();
    for (Path file : files) {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(file));
      sums.add(HexFormat.of().formatHex(digest) + "  " + file);
    }
    assertThat(sums)
        .as("the lessons have changed: run scripts/build-lessons")
        .containsExactlyInAnyOrderElementsOf(Files.readAllLines(Path.of("lessons.sha256")));
  }

  @ParameterizedTest
  @EnumSource
  void everyBinaryIsExtractedUnchangedAndIsSmall(Target target) {
    for (Lesson lesson : builtFor(target)) {
      Path committed = RESOURCES.resolve("binaries/%s/%s.elf".formatted(target, lesson));
      assertThat(lesson.binary(target)).hasSameBinaryContentAs(committed);
      assertThat(committed.toFile().length()).isLessThan(MAX_BYTES);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64"})
  void everyEntryPointIsAFunctionOfItsOwnWithAnUnwindEntry(Target target) throws Exception {
    for (Lesson lesson : builtFor(target)) {
      String tables = objdump(lesson, target, "--syms", "--dwarf=frames");
      List<String> addresses =
          ENTRY_POINTS.stream()
              .flatMap(name -> matches(tables, "^(\\w+) g +F .* " + name + "$"))
              .toList();
      assertThat(addresses).hasSameSizeAs(ENTRY_POINTS).doesNotHaveDuplicates();
      assertThat(matches(tables, " FDE .* pc=(\\w+)")).containsAll(addresses);
      assertThat(tables).contains("stowaway_freestanding");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64", "ARM"})
  void lineTablesNameOnlyBundledSourcesByRelativePaths(Target target) throws Exception {
    for (Lesson lesson : builtFor(target)) {
      String tables = objdump(lesson, target, "--dwarf=rawline");
      assertThat(
              matches(tables, "(?:line string, offset: \\w+\\): |^  \\d+\\t(?:\\d+\\t){3})(.*)$"))
          .contains(".", lesson.name() + ".cpp")
          .allMatch(name -> name.matches("\\.|support(/include)?|<built-in>") || isBundled(name));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64"})
  void theBaseOfEveryStackHasAnUndefinedReturnAddress(Target target) throws Exception {
    String tables = objdump(Lessons.named("threads"), target, "--syms", "--dwarf=frames");
    for (String base : List.of("_start", "thread_base", "fiber_base")) {
      String address = first(tables, "^(\\w+) g +F .* " + base + "$");
      // An entry's instructions are the indented lines under it. The rule may be in the CIE.
      String fde = first(tables, " FDE (cie=\\w+ pc=" + address + ".*(\n .*)*)");
      String cie = first(tables, "^" + first(fde, "cie=(\\w+)") + " .* CIE((\n .*)*)");
      assertThat(cie + fde).as(base).contains("DW_CFA_undefined");
    }
  }

  @ParameterizedTest
  @CsvSource({"ARM64, b", "X86_64, jmp", "ARM, b(\\.w)?"})
  void theTailCallIsAJump(Target target, String jump) throws Exception {
    assertThat(code("tail-call", target, "try_send(bool)"))
        .containsPattern("\t" + jump + "\\s+\\w+ <__cxa_end_catch>");
  }

  /** One 16-byte frame lies between the stack pointer and the first argument on the stack. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"ARM64 | [sp, #-16]! | [sp, #16]", "X86_64 | push   %rbx | 0x10(%rsp)"})
  void aHandlerReadsAnArgumentFromItsCallersFrame(Target target, String frame, String argument)
      throws Exception {
    String function = "has_stack_arguments(" + "int, ".repeat(8) + "int)";
    assertThat(code("hiding-places", target, function))
        .containsSubsequence(frame, "<__cxa_begin_catch>", argument, "<__cxa_end_catch>");
  }

  @ParameterizedTest
  @CsvSource({"ARM64, \\b[xw](19|2\\d)\\b", "X86_64, %(rbx|rbp|r1[2-5])"})
  void aCatchingFrameTouchesNoCalleeSavedRegister(Target target, String saved) throws Exception {
    assertThat(code("hiding-places", target, "calls_a_function()")).containsPattern(saved);
    assertThat(code("hiding-places", target, "saves_no_register()"))
        .contains("<__cxa_begin_catch>")
        .doesNotContainPattern(saved);
  }

  @Test
  void aCleanupOnArmEndsWithACallThatHasNoArgument() throws Exception {
    assertThat(code("end-cleanup", Target.ARM, "save()"))
        .containsPattern("<File::~File\\(\\)>\n.*\tbl\t\\w+ <__cxa_end_cleanup>");
  }

  @Test
  void aLessonForOneIsaSaysSo() {
    assertThatThrownBy(() -> Lessons.named("end-cleanup").binary(Target.ARM64))
        .hasMessageContainingAll("not built for arm64", "use one of arm");
  }

  private static List<Lesson> builtFor(Target target) {
    return Lessons.all().stream().filter(lesson -> lesson.targets().contains(target)).toList();
  }

  private static boolean isBundled(String fileName) {
    return Stream.of("", "support/", "support/include/")
        .anyMatch(folder -> Lessons.source(folder + fileName).isPresent());
  }

  private static Stream<String> matches(String text, String pattern) {
    return Pattern.compile(pattern, Pattern.MULTILINE).matcher(text).results().map(m -> m.group(1));
  }

  private static String first(String text, String pattern) {
    return matches(text, pattern).findFirst().orElseThrow();
  }

  private static String code(String lesson, Target target, String function) throws Exception {
    return objdump(Lessons.named(lesson), target, "--demangle", "--disassemble=" + function);
  }

  private static String objdump(Lesson lesson, Target target, String... options) {
    List<String> command = new ArrayList<>(List.of(target.triple() + "-objdump"));
    command.addAll(List.of(options));
    command.add(lesson.binary(target).toString());
    Execution result =
        Subprocess.run("objdump", new ProcessBuilder(command), "", Duration.ofMinutes(1));
    assertThat(result.status()).as(result.stderr()).isZero();
    return result.stdout();
  }
}
