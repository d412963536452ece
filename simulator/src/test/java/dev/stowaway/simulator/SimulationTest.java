package dev.stowaway.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.simulator.trace.Replay;
import dev.stowaway.traces.diff.ComparisonResult;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.unwinder.scheme.Frame;
import dev.stowaway.unwinder.scheme.Port;
import dev.stowaway.unwinder.scheme.Scheme;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SimulationTest {
  @TempDir Path folder;

  @Test
  void itsTraceHasTheSettingsAndVerifies() {
    Path trace = folder.resolve("t.jsonl");

    Simulation.of("lesson:threads")
        .isa(Isa.ARM)
        .seed(7)
        .arguments("a")
        .scheme("ra-slot", Map.of("scan-stack", "off"))
        .trace(trace)
        .run();

    try (TraceReader reader = TraceReader.open(trace)) {
      assertThat(reader.header().isa()).isEqualTo("arm");
      assertThat(reader.header().seed()).isEqualTo(7);
      assertThat(reader.header().arguments()).endsWith("a");
      assertThat(reader.header().settings()).containsEntry("scan-stack", "off");
    }
    assertThat(Replay.of(trace).verify().verdict()).isEqualTo(ComparisonResult.Verdict.SAME);
  }

  @Test
  void theMonitorNamesABrokenInvariant() {
    List<String> violations = new ArrayList<>();
    Simulation threads = Simulation.of("lesson:threads").monitor(violations::add);

    threads.run();
    assertThat(violations).isEmpty();

    threads.scheme("global").run();
    assertThat(violations).anyMatch(each -> each.startsWith("right-exception: "));
  }

  @Test
  void limitsHoldForTheRunAndForReadingTheProgram() {
    Simulation threads = Simulation.of("lesson:threads");

    assertThat(threads.limit("max-threads", "1").run().outcome())
        .isInstanceOf(Outcome.LimitReached.class);
    assertThatThrownBy(threads.limit("max-program-size", "1K")::run).hasMessageContaining("1 KiB");
    assertThatThrownBy(() -> threads.limit("memory", "1G")).hasMessageContaining("max-memory");
  }

  @Test
  void threadsCanRunSimulationsAtOnce() {
    RunResult alone = Simulation.of("lesson:threads").run();

    assertThat(
            IntStream.range(0, 8).parallel().mapToObj(n -> Simulation.of("lesson:threads").run()))
        .containsOnly(alone);
  }

  @Test
  void aProgramThatCannotBeHadGivesThePublicException() {
    for (String name : List.of("lesson:none", "none.cpp", "none.elf")) {
      assertThatThrownBy(Simulation.of(name)::run)
          .isInstanceOf(StowawayException.class)
          .hasMessageContaining("none");
    }
  }

  @Test
  void whatASchemeThrowsReachesTheCaller() {
    RuntimeException bug = new IllegalStateException();
    Scheme broken =
        new Scheme() {
          @Override
          public void stash(Port port, Frame frame, long record) {
            throw bug;
          }

          @Override
          public long find(Port port, LongPredicate wanted) {
            return 0;
          }

          @Override
          public long restore(Port port, LongPredicate wanted) {
            return 0;
          }
        };

    assertThatThrownBy(Simulation.of("lesson:stash").scheme(broken)::run).isSameAs(bug);
  }
}
