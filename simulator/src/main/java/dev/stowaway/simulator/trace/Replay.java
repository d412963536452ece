package dev.stowaway.simulator.trace;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Repeatable;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.support.access.HostAccess;
import dev.stowaway.traces.diff.ComparisonResult;
import dev.stowaway.traces.diff.Diff;
import dev.stowaway.traces.diff.Verifier;
import dev.stowaway.traces.format.TraceReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Runs the program of a trace again, on the recorded input. A trace may come from a stranger, so it
 * chooses among the built-in schemes only, opens no folder to the guest and raises no limit.
 *
 * @param program where the program is, if not where it was
 * @param access what the user allows, which must cover what the recorded run had
 */
public record Replay(Path trace, Optional<String> program, HostAccess access, Limits limits) {

  public static Replay of(Path trace) {
    return new Replay(trace, Optional.empty(), HostAccess.NONE, Limits.DEFAULT);
  }

  /** Compares event by event, and stops at the first difference. */
  public ComparisonResult verify() {
    return verify(Optional.empty());
  }

  /** The same, given the scheme of the recording, as a user's own code must be. */
  public ComparisonResult verify(Optional<SchemeChoice> given) {
    try (Workspace workspace = new Workspace(limits);
        TraceReader recorded = TraceReader.open(trace, limits)) {
      Rerun rerun = new Rerun(this, workspace, given);
      SchemeChoice scheme = rerun.recordedScheme(given);
      Verifier verifier = new Verifier(recorded);
      List<Run> started = new ArrayList<>();
      Numbering comparing =
          new Numbering(
              step -> {
                verifier.accept(step);
                if (verifier.result().isPresent()) {
                  started.forEach(run -> run.machine().stop());
                }
              });
      // A trace need not have the switches of fibers, and then the replay must not number them.
      Instrument events =
          workspace.hasFiberSwitches() ? comparing : Instrument.listening(comparing.events());
      Outcome outcome = rerun.run(scheme, events, onStart(started::add));
      return rerun.withChangedInput(verifier.finish(outcome));
    }
  }

  /** Lends the recorded run to an action, which may make it any number of times. */
  public <T> T repeat(Optional<SchemeChoice> given, Function<Repeatable, T> action) {
    try (Workspace workspace = new Workspace(limits)) {
      Rerun rerun = new Rerun(this, workspace, given);
      SchemeChoice scheme = rerun.recordedScheme(given);
      // The action may wait for a user, who should hear of a missing grant before that.
      rerun.requireRunnable(scheme);
      return action.apply((streams, instruments) -> rerun.run(scheme, streams, instruments));
    }
  }

  /** Compares by meaning with a run under another scheme. */
  public ComparisonResult under(SchemeChoice scheme) {
    try (Workspace workspace = new Workspace(limits)) {
      Path other = workspace.scratch("replay.jsonl.gz");
      Rerun rerun = new Rerun(this, workspace, Optional.of(scheme));
      List<String> remarks = record(rerun, scheme, other);
      try (TraceReader a = TraceReader.open(trace, limits);
          TraceReader b = TraceReader.open(other, limits)) {
        ComparisonResult result = Diff.of(a, b).result();
        List<String> lines = new ArrayList<>(result.lines());
        lines.addAll(remarks);
        return rerun.withChangedInput(new ComparisonResult(result.verdict(), lines));
      }
    }
  }

  /**
   * The guest runs the same instructions under all of our schemes, so the seed alone repeats each
   * switch. Its own unwinder runs others, and a schedule holds for one scheme only: then the
   * switches are followed by position.
   */
  private List<String> record(Rerun rerun, SchemeChoice scheme, Path file) {
    boolean sameInstructions =
        (rerun.schedule().isPresent() || scheme.runsInGuest())
            ? rerun.isRecorded(scheme)
            : !rerun.ranInGuest();
    try (Recording recording = new Recording(file, rerun.program(scheme), Recording.Extras.NONE);
        TraceReader recorded = TraceReader.open(trace, limits)) {
      if (sameInstructions) {
        rerun.run(scheme, recording);
        return List.of();
      }
      RecordedSwitches switches = new RecordedSwitches(recorded);
      rerun.run(scheme, recording, onStart(run -> run.machine().scheduleWith(switches)));
      return switches.report();
    }
  }

  static Instrument onStart(Consumer<Run> action) {
    return new Instrument() {
      @Override
      public void started(Run run) {
        action.accept(run);
      }
    };
  }
}
