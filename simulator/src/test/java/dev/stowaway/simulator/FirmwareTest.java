package dev.stowaway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.Outcome;
import dev.stowaway.programs.source.Expectation;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.run.RunSpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Cortex-M images as their authors build them, and the edges of the board. */
class FirmwareTest {
  private static final String THROWS =
      """
      #include <cstdio>
      struct Guard { ~Guard() { std::puts("cleanup"); } };
      int code = 7;
      int main(int, char** argv) {
        std::printf("%s, file %d\\n", argv[1], std::fopen(argv[2], "r") != nullptr);
        try { Guard guard; throw code; } catch (int caught) { return caught; }
      }
      """;

  private static final TestProgram MISBEHAVES =
      TestProgram.of(
          "misbehaves",
          """
          #include <cstdlib>
          #include <cstring>
          #define REG(address) (*reinterpret_cast<volatile unsigned*>(address))
          extern "C" void PendSV_Handler() { for (;;) asm(""); }
          extern "C" void BusFault_Handler() { for (;;) asm("nop"); }
          int main(int, char** argv) {
            if (!std::strcmp(argv[1], "reset")) REG(0xe000ed0c) = 0x05fa0004;
            if (!std::strcmp(argv[1], "pendsv")) REG(0xe000ed04) = 1 << 28;
            if (!std::strcmp(argv[1], "assert")) {
              asm volatile("cpsid i" ::: "memory");
              REG(0xe000ed04) = 1 << 28;
              asm volatile("b ." ::: "memory");
            }
            if (std::strchr(argv[1], 'L')) REG(0xe000ed24) = 1 << 17;
            if (std::strchr(argv[1], 'F')) asm("cpsid f");
            if (std::strchr(argv[1], 'V')) REG(0xe000ed08) = 0x20300000;
            if (!std::strcmp(argv[1], "svc")) asm("svc 0");
            while (!std::strcmp(argv[1], "wfi")) asm("wfi");
            while (!std::strcmp(argv[1], "wfe")) asm("wfe");
            asm("yield");
            auto word = reinterpret_cast<volatile int*>(std::strtoul(argv[1], nullptr, 16));
            if (std::strchr(argv[1], 'S')) asm("mov sp, %0" : : "r"(word + 64) : "memory");
            *word = 5;
            return *word;
          }
          """);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-mcpu=cortex-m4 -mfloat-abi=hard",
        "-mcpu=cortex-m0 --specs=nano.specs -Wl,--gc-sections",
        "-mcpu=cortex-m3 -Wl,-Ttext-segment=0x08000000"
      })
  void anImageWithNewlibsOwnStartUpRunsAndOpensNoHostFile(String options) throws Exception {
    Path source = Files.writeString(folder.resolve("throws.cpp"), THROWS);
    Path image = build(source, options);

    Captured run =
        Captured.run(RunSpec.of(image).withArguments(List.of("hello", source.toString())), "");

    assertThat(run.seen()).isEqualTo(new Expectation("hello, file 0\ncleanup\n", 7));
    // Nano's own runtime would have terminated.
    assertThat(run.warnings())
        .hasSize(options.contains("nano") ? 1 : 0)
        .allMatch(warning -> warning.contains("nano.specs"));
  }

  @Test
  void anImageWithAVendorsLinkerScriptRuns() throws Exception {
    Path source = Path.of("src/test/resources/firmware/vendor.cpp");
    Path image =
        build(
            source,
            "-mcpu=cortex-m3 -funwind-tables -nostartfiles -Wl,--gc-sections,--no-warn-rwx-segments,--wrap=__cxa_free_exception -T"
                + source.resolveSibling("vendor.ld"));

    Captured run = Captured.run(RunSpec.of(image), "");

    assertThat(run.seen())
        .isEqualTo(
            new Expectation(
                "stack in RAM 1\ndestroyed, current 1\nfreed\nfreed\nmain, current 0\n", 7));
    assertThat(run.warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "40005000, main touched a peripheral at 0x40005000",
    "e000ed94, main touched the MPU at 0xe000ed94",
    "e0001020, main touched the DWT at 0xe0001020",
    "22000000, main touched the bit-band alias at 0x22000000",
    "svc, 'main executed svc, and the vector table at 0x0 has no handler for SVCall'",
    "wfi, main waits for an interrupt",
    "wfe, main waits for an interrupt",
    "reset, main asked for a reset",
    "assert, main loops for ever with interrupts masked",
    "pendsv, PendSV_Handler loops for ever handling PendSV"
  })
  void whatIsNotModelledIsNamed(String argument, String message) {
    assertThat(misbehave(argument))
        .isInstanceOfSatisfying(
            Outcome.Unsupported.class, end -> assertThat(end.message()).startsWith(message));
  }

  @Test
  void aRegisterThatStartUpCodeSetsKeepsItsValue() {
    assertThat(misbehave("e000ed88")).isEqualTo(new Outcome.Exited(5));
  }

  /** The bundled handler, one that loops, a lockup, no handler, and no stack for the frame. */
  @ParameterizedTest
  @ValueSource(strings = {"", ":L", ":F", ":V", ":S"})
  void aFaultThatNoHandlerRepairsIsReportedWhereItHappened(String circumstance) {
    assertThat(misbehave("30000000" + circumstance))
        .extracting("signal", "address", "function")
        .containsExactly(11, 0x3000_0000L, "main");
  }

  private Path build(Path source, String options) throws Exception {
    Path image = folder.resolve("image.elf");
    List<String> command = new ArrayList<>(List.of(Target.CORTEX_M.gcc().require().toString()));
    command.addAll(List.of((options + " -O2 --specs=rdimon.specs").split(" ")));
    command.addAll(List.of(source.toString(), "-o", image.toString()));
    assertThat(new ProcessBuilder(command).inheritIO().start().waitFor()).isZero();
    return image;
  }

  private static Outcome misbehave(String argument) {
    RunSpec spec = Captured.spec(MISBEHAVES, Build.standard(Target.CORTEX_M), "ra-slot");
    return Captured.run(spec.withArguments(List.of(argument)), "").result().outcome();
  }
}
