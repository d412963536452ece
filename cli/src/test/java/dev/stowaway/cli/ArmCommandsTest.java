package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands on 32-bit ARM and Cortex-M. */
class ArmCommandsTest {
  @Test
  void tablesShowsThumbCodeBesideItsEntry() {
    assertThat(Invocation.of("tables", "lesson:end-cleanup", "save").out())
        .contains("push {", "slot [CFA-4]", "<__cxa_end_cleanup>", "describes the body");
  }

  @Test
  void tablesSaysThatAFunctionIsCantunwind() {
    assertThat(
            Invocation.of("tables", "--isa", "cortex-m", "corpus:no_unwind_info_noexcept", "keep")
                .out())
        .contains("cantunwind", "-funwind-tables");
  }

  @Test
  void exploreFindsTheEpilogueThatEhabiDoesNotDescribe() {
    Invocation explore =
        Invocation.of(
            "explore", "--isa", "arm", "--signals", "--set", "scan-stack=off", "lesson:tail-call");

    assertThat(Invocation.of("explore", "--isa", "arm", "--signals", "lesson:tail-call").status())
        .isZero();
    assertThat(explore.status()).isOne();
    assertThat(explore.out()).contains("in try_send(bool)", "finds none current");
  }

  @Test
  void anInterruptOnCortexMSeesOnlyItsOwnExceptions() {
    Invocation explore =
        Invocation.of("explore", "--isa", "cortex-m", "--signals", "corpus:tail_call_end_catch");

    assertThat(explore.status()).isZero();
    assertThat(explore.out()).containsPattern("\\d\\d of them have one signal");
  }

  @Test
  void checkBuildsASourceAsFirmwareOnlyOnRequest(@TempDir Path folder) throws IOException {
    Path source = Files.writeString(folder.resolve("empty.cpp"), "int main() {}");

    assertThat(Invocation.of("check", "--scheme", "ra-slot", source).out())
        .contains("arm64")
        .doesNotContain("cortex-m");
    assertThat(Invocation.of("check", "--scheme", "ra-slot", "--isa", "cortex-m", source).out())
        .contains("cortex-m");
  }
}
