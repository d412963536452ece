package dev.stowaway.traces.diff;

import static dev.stowaway.traces.diff.ComparisonResult.Verdict.DIFFERENT;
import static dev.stowaway.traces.diff.ComparisonResult.Verdict.INCOMPLETE;
import static dev.stowaway.traces.diff.ComparisonResult.Verdict.SAME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.traces.format.SampleTrace;
import dev.stowaway.traces.format.Samples;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.traces.page.EventRange;
import dev.stowaway.traces.page.Page;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ComparisonTest {
  private static SampleTrace plain() {
    return new SampleTrace()
        .throwing(8, "i")
        .cleanup(8)
        .catching(8, 1)
        .ending(8)
        .printing("a\nb\n");
  }

  private static ComparisonResult verify(TraceReader recorded, SampleTrace replayed) {
    Verifier verifier = new Verifier(recorded);
    TraceReader run = replayed.reader();
    for (Step step = run.nextStep(); step != null; step = run.nextStep()) {
      verifier.accept(step);
    }
    return verifier.finish(run.outcome().orElseThrow());
  }

  private static Diff diff(SampleTrace a, SampleTrace b) {
    return Diff.of(a.reader(), b.reader());
  }

  @Test
  void verificationNeedsEveryEventAndTheOutcome() {
    assertThat(verify(plain().reader(), plain()).verdict()).isEqualTo(SAME);
    assertThat(verify(plain().reader(), plain().printing("c")).verdict()).isEqualTo(DIFFERENT);
    assertThat(verify(plain().printing("c").reader(), plain()).verdict()).isEqualTo(DIFFERENT);
    assertThat(verify(plain().reader(), plain().outcome(new Outcome.Exited(1))).lines())
        .contains("  replayed: The program exited with status 1.");
    assertThat(verify(plain().cutReader(), plain().printing("c")).verdict()).isEqualTo(INCOMPLETE);
  }

  @Test
  void verificationShowsTheRecordedEventBesideTheReplayedOne() {
    assertThat(verify(plain().printing("x").reader(), plain().printing("y")).lines())
        .containsExactly(
            "The replay differs from the recording at event 8.",
            "  recorded: The program prints \"x\".",
            "            {\"n\":8,\"thread\":1,\"event\":\"output\",\"stream\":1,\"bytes\":\"x\"}",
            "  replayed: The program prints \"y\".",
            "            {\"n\":8,\"thread\":1,\"event\":\"output\",\"stream\":1,\"bytes\":\"y\"}");
  }

  @Test
  void addressesBufferingAndMergedCleanupsDoNotMatterBetweenBinaries() {
    SampleTrace inlined =
        new SampleTrace().printing("a").throwing(64, "i").catching(64, 1).printing("\nb\n");

    assertThat(diff(plain(), inlined).divergences())
        .containsExactly(
            new Diff.Divergence(
                "thread 1",
                2,
                "runs the cleanups at 0x1080 in f()  a.cpp:4",
                4,
                "catches int with catch (int) at 0x2080 in main"));
    assertThat(diff(plain(), inlined.otherBinary()).result().verdict()).isEqualTo(SAME);
  }

  @Test
  void typesClausesOutputAndOutcomeMatter() {
    SampleTrace other =
        new SampleTrace().throwing(8, "i").catching(8, 2).printing("a\nc\n").otherBinary();

    assertThat(diff(plain(), other.outcome(new Outcome.Exited(3))).divergences())
        .extracting(Diff.Divergence::b)
        .containsExactly(
            "catches int with catch (...) in main",
            "prints \"c\\n\"",
            "The program exited with status 3.");
    assertThat(
            diff(new SampleTrace().throwing(8, "i"), new SampleTrace().throwing(8, "l"))
                .result()
                .lines())
        .contains("  B, event 1: throws long in f()  a.cpp:4");
    assertThat(diff(plain(), plain().printing("c")).result().lines()).contains("  A: nothing more");
  }

  @Test
  void theOrderOfThreadsDoesNotMatter() {
    SampleTrace a = new SampleTrace().throwing(8, "i").switching(1, 2).throwing(16, "c");
    SampleTrace b =
        new SampleTrace().switching(1, 2).throwing(8, "c").switching(2, 1).throwing(16, "i");

    assertThat(diff(a, b).result().verdict()).isEqualTo(SAME);
  }

  @Test
  void aCatchOnTheWayToTerminateIsNoHandler() {
    Object terminate = new UnwindEvent.Terminate(8, 0, UnwindEvent.TerminateReason.NOEXCEPT);
    SampleTrace direct = new SampleTrace().throwing(8, "i").add(terminate);
    SampleTrace throughHelper =
        new SampleTrace().throwing(8, "i").catching(8, 2).add(terminate).otherBinary();

    assertThat(diff(direct, throughHelper).divergences()).isEqualTo(List.of());
  }

  @Test
  void aTraceThatLacksAnEventIsNeverCalledTheSame() {
    String gap = Samples.text(plain().lines).replaceFirst("(?m)^\\{\"n\":5,.*\n", "");

    ComparisonResult result = Diff.of(plain().reader(), Samples.reader(gap)).result();

    assertThat(result.lines()).anyMatch(line -> line.contains("lacks events"));
    assertThat(result.verdict()).isEqualTo(INCOMPLETE);
  }

  @Test
  void aTraceThatLacksAnEventIsNotShownOutOfStep(@TempDir Path folder) throws IOException {
    String text = Samples.text(plain().lines);
    Path whole = Files.writeString(folder.resolve("whole"), text);
    Path gap = Files.writeString(folder.resolve("gap"), text.replaceFirst("\\{\"n\":2,.*\n", ""));

    assertThatThrownBy(() -> Page.comparing(whole, gap, EventRange.ALL, Limits.DEFAULT))
        .hasMessageContaining("gap lacks event 2");
  }

  @Test
  void whatACutTraceLacksIsNoDifference() {
    Diff diff = Diff.of(new SampleTrace().throwing(8, "i").cutReader(), plain().reader());

    assertThat(diff.result().verdict()).isEqualTo(INCOMPLETE);
  }
}
