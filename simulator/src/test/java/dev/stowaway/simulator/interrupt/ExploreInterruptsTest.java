package dev.stowaway.simulator.interrupt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.BreakerEvent.WorkKind;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.breaker.Breaker;
import dev.stowaway.emulator.breaker.FreeRunning;
import dev.stowaway.emulator.breaker.HandOver;
import dev.stowaway.emulator.breaker.OneRunner;
import dev.stowaway.emulator.breaker.Work;
import dev.stowaway.simulator.Captured;
import dev.stowaway.simulator.check.Subject;
import dev.stowaway.simulator.explore.Exploration;
import dev.stowaway.simulator.explore.ExplorationReport;
import dev.stowaway.simulator.explore.PollTable;
import dev.stowaway.simulator.explore.PollTable.Verdict;
import dev.stowaway.simulator.explore.search.Bounds;
import dev.stowaway.simulator.explore.search.Conclusion;
import dev.stowaway.simulator.interrupt.InterruptSettings.Mode;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.schedule.Injection;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class ExploreInterruptsTest {
  private static final Bounds BOUNDS =
      new Bounds(1, 0, false, Bounds.Method.REDUCED, Duration.ofMinutes(10), Long.MAX_VALUE);
  private static final int SIGNAL_BIT = Breaker.bit(WorkKind.SIGNAL);

  @Test
  void acquireUseAndReleaseLeaksAtSomePollPointsWithoutAMask() {
    ExplorationReport report = interrupt(example("unmasked"));

    assertThat(report.conclusion()).isInstanceOf(Conclusion.Failed.class);
    PollTable table = report.pollTable().orElseThrow();
    // Two allocations in acquire; one and a poll in use; two allocations in release.
    assertThat(table.rows())
        .extracting(PollTable.Row::verdict)
        .containsExactly(
            Verdict.HOLDS,
            Verdict.FAILS,
            Verdict.HOLDS,
            Verdict.HOLDS,
            Verdict.FAILS,
            Verdict.FAILS);
    for (PollTable.Row row : table.rows()) {
      Captured again = Captured.run(report.exploration().spec().withSchedule(row.schedule()), "");
      assertThat(again.stdout()).startsWith(row.verdict() == Verdict.FAILS ? "1 " : "0 ");
    }
  }

  @Test
  void withResourceLeaksAtNone() {
    ExplorationReport report = interrupt(example("masked"));

    // The same six, and the two places where the mask is lifted.
    assertThat(report.conclusion())
        .isInstanceOfSatisfying(
            Conclusion.Held.class, held -> assertThat(held.injected()).isEqualTo(8));
  }

  @Test
  void aPollInAnInlinedLambdaIsNotPutDownToItsCaller() {
    ExplorationReport report = interrupt("src/test/resources/interrupts/in_lambdas.cpp");

    assertThat(report.pollTable().orElseThrow().rows())
        .extracting(PollTable.Row::place)
        .satisfiesExactly(
            thread -> assertThat(thread).contains("_State_impl", "main::"),
            function -> assertThat(function).contains("_Function_handler", "task::"));
  }

  @Test
  void aProgramWithoutTheHeaderIsRefused() {
    assertThatThrownBy(() -> interrupt("lesson:stash"))
        .isInstanceOf(StowawayException.class)
        .hasMessageContaining("#include <stowaway.h>");
  }

  @ParameterizedTest
  @EnumSource
  void noWorkIsLostDoubledOrMisdirected(Mode mode) {
    assertThat(handOver(mode))
        .isInstanceOfSatisfying(
            Conclusion.Held.class, held -> assertThat(held.schedules()).isGreaterThan(10));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource
  void aBrokenHandOverIsCaught(String fault, String invariant, HandOver.Factory broken) {
    assertThat(handOver(broken))
        .isInstanceOfSatisfying(
            Conclusion.Failed.class, failed -> assertThat(failed.failure()).startsWith(invariant));
  }

  static Stream<Arguments> aBrokenHandOverIsCaught() {
    return Stream.of(
        broken(
            "one runner keeps its bits at a switch",
            "work-not-lost",
            events ->
                new OneRunner(events) {
                  @Override
                  public void leave(Breaker thread) {}
                }),
        broken(
            "one runner does not dequeue",
            "work-runs-once",
            events ->
                new OneRunner(events) {
                  @Override
                  public void claim(Breaker thread, Work work) {}
                }),
        broken(
            "one runner hands the signal bit over too",
            "work-on-its-thread",
            events ->
                new OneRunner(events) {
                  private int signal;

                  @Override
                  public void leave(Breaker thread) {
                    super.leave(thread);
                    signal = thread.clear(SIGNAL_BIT);
                  }

                  @Override
                  public void enter(Breaker thread) {
                    super.enter(thread);
                    thread.set(signal);
                  }
                }),
        broken(
            "free-running tells only the first thread",
            "work-not-lost",
            events ->
                new FreeRunning() {
                  @Override
                  public void announce(int bits, Collection<Breaker> threads) {
                    super.announce(bits, threads.stream().limit(1).toList());
                  }
                }),
        broken(
            "free-running does not dequeue",
            "work-runs-once",
            events ->
                new FreeRunning() {
                  @Override
                  public void claim(Breaker thread, Work work) {}
                }),
        broken(
            "free-running tells every thread of a signal",
            "work-on-its-thread",
            events ->
                new FreeRunning() {
                  @Override
                  public void reconsider(Breaker thread) {
                    super.reconsider(thread);
                    thread.set(thread.accepted(SIGNAL_BIT));
                  }
                }));
  }

  private static Arguments broken(String fault, String invariant, HandOver.Factory handOver) {
    return Arguments.of(fault, invariant, handOver);
  }

  private static Conclusion handOver(HandOver.Factory handOver) {
    return explore(example("hand_over"), new InterruptSettings(handOver, false), Set.of())
        .conclusion();
  }

  private static ExplorationReport interrupt(String program) {
    return explore(program, InterruptSettings.DEFAULT, Set.of(Injection.INTERRUPTS));
  }

  private static ExplorationReport explore(
      String given, InterruptSettings settings, Set<Injection> injections) {
    Program program = Program.locate(given, Optional.of(Isa.ARM64), Optional.empty());
    RunSpec spec = RunSpec.of(program.binary()).withInterrupts(settings);
    Subject subject = Subject.of(program, Optional.empty());
    return new Exploration(subject, program.image(), spec, injections, BOUNDS, 1).run();
  }

  private static String example(String name) {
    return "../examples/interrupts/" + name + ".cpp";
  }
}
