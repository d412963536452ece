package dev.stowaway.traces.diff;

import dev.stowaway.abi.event.Outcome;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.LineEncoder;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.traces.narrate.Narrator;
import dev.stowaway.traces.state.TraceState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares a run with its recording as it goes: every field of every event, then the outcome. */
public final class Verifier {
  private final TraceReader recorded;
  private final TraceState state;
  private final Narrator narrator;
  private @Nullable Step expected;
  private @Nullable ComparisonResult result;
  private long matched;

  public Verifier(TraceReader recorded) {
    this.recorded = recorded;
    state = new TraceState(recorded.header());
    narrator = new Narrator(state);
    advance();
  }

  /** The result, as soon as it is known. The run need not go on after that. */
  public Optional<ComparisonResult> result() {
    return Optional.ofNullable(result);
  }

  /** Takes the run's next event. */
  public void accept(Step replayed) {
    if (result != null) {
      return;
    }
    if (replayed.equals(expected)) {
      state.apply(replayed);
      matched++;
      advance();
    } else {
      result = differ("event " + replayed.number(), describe(replayed));
    }
  }

  /** Takes the run's outcome. */
  public ComparisonResult finish(Outcome replayed) {
    if (result != null) {
      return result;
    }
    if (replayed instanceof Outcome.LimitReached) {
      String count = Text.count(matched, "event");
      return new ComparisonResult(
          ComparisonResult.Verdict.INCOMPLETE,
          List.of(
              Narrator.tell(replayed), "As far as the replay went (" + count + "), it verifies."));
    }
    if (expected != null || !recorded.outcome().equals(Optional.of(replayed))) {
      String where = expected == null ? "the outcome" : "event " + (matched + 1);
      return differ(where, List.of(Narrator.tell(replayed)));
    }
    if (!recorded.warnings().isEmpty()) {
      return new ComparisonResult(ComparisonResult.Verdict.DIFFERENT, recorded.warnings());
    }
    return new ComparisonResult(
        ComparisonResult.Verdict.SAME,
        List.of("Verified: " + Text.count(matched, "event") + " and the outcome are as recorded."));
  }

  private void advance() {
    Entry entry = recorded.next();
    for (; entry instanceof Note; entry = recorded.next()) {
      state.apply(entry);
    }
    expected = (Step) entry;
    // A timeout stops each run at a different event, so it is treated as a cut trace.
    if (expected == null && !recorded.isComplete()) {
      List<String> lines = new ArrayList<>(recorded.warnings());
      recorded.outcome().map(Narrator::tell).ifPresent(lines::add);
      lines.add("As far as the trace goes (" + Text.count(matched, "event") + "), it verifies.");
      result = new ComparisonResult(ComparisonResult.Verdict.INCOMPLETE, lines);
    }
  }

  private ComparisonResult differ(String where, List<String> replayed) {
    List<String> lines = new ArrayList<>();
    lines.add("The replay differs from the recording at " + where + ".");
    addSide(
        lines,
        "recorded",
        expected == null
            ? List.of(Narrator.tell(recorded.outcome().orElseThrow()))
            : describe(expected));
    addSide(lines, "replayed", replayed);
    return new ComparisonResult(ComparisonResult.Verdict.DIFFERENT, lines);
  }

  private static void addSide(List<String> lines, String side, List<String> description) {
    lines.add("  " + side + ": " + description.get(0));
    description.stream().skip(1).forEach(line -> lines.add(" ".repeat(side.length() + 4) + line));
  }

  private List<String> describe(Step step) {
    state.apply(step);
    return List.of(narrator.tell(step.event()), LineEncoder.line(step));
  }
}
