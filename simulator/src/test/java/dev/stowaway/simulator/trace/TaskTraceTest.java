package dev.stowaway.simulator.trace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.traces.diff.ComparisonResult;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.state.TraceState;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Traces of firmware with an RTOS. */
class TaskTraceTest {
  private static final Build BUILD = Build.standard(Target.CORTEX_M);

  @TempDir Path folder;

  @Test
  void aRunWithManyTicksRepeats() {
    Path first = Traces.record(folder.resolve("a"), "rtos_floating_point", BUILD, "ra-slot");
    Path second = Traces.record(folder.resolve("b"), "rtos_floating_point", BUILD, "ra-slot");

    assertThat(second).hasSameBinaryContentAs(first);
    assertThat(Replay.of(first).verify().verdict()).isEqualTo(ComparisonResult.Verdict.SAME);
  }

  @Test
  void eachTaskAndEachHandlerHasAStack() {
    Path trace = Traces.record(folder.resolve("t"), "rtos_nested_interrupts", BUILD, "ra-slot");
    TraceState state = new TraceState(Traces.HEADER);
    List<List<String>> ownersAtCatch = new ArrayList<>();

    for (Entry entry : Traces.entries(trace)) {
      state.apply(entry);
      if (entry instanceof Step step && step.event() instanceof UnwindEvent.BeginCatch) {
        ownersAtCatch.add(
            state.stacks().stream().map(stack -> state.ownerOf(stack).orElse("")).toList());
      }
    }

    assertThat(ownersAtCatch)
        .startsWith(
            List.of("Task 0", "Task 1"),
            List.of("Task 0", "Task 1", "Interrupt handler"),
            List.of("Task 0", "Task 1", "Interrupt handler", "Interrupt handler"))
        .endsWith(List.of("Task 0", "Task 1"));
  }
}
