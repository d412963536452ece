package dev.stowaway.simulator.debug;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.emulator.debug.DebugPort;
import dev.stowaway.emulator.debug.Moment;
import dev.stowaway.simulator.debug.Watchpoints.Watchpoint;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.trace.Numbering;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.state.TraceState;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One run under the debugger. It follows a {@link Goal}, and lets the {@link Session} talk to gdb
 * when it has reached it. To go back, it is given up for another.
 */
final class Execution implements Instrument {
  /** Gives up a run. It passes through the machine, since it is no {@link StowawayException}. */
  static final class Abandoned extends RuntimeException {
    /** Where the next run is to go, if there is to be one. */
    final transient Optional<Goal> next;

    Abandoned(Optional<Goal> next, @Nullable StowawayException cause) {
      super(null, cause, false, false);
      this.next = next;
    }
  }

  final TraceState events = new TraceState();
  final Steps steps = new Steps();
  private final Session session;
  private @Nullable Inferior inferior;
  private @Nullable Watchpoints watchpoints;
  private Goal goal;
  private Moment moment = new Moment.Instruction();
  private Optional<Goal.Position> lastHit = Optional.empty();
  private Optional<String> violation = Optional.empty();
  private long eventCount;
  private String eventKind = "";
  private boolean landed;
  private boolean hasStepped;
  private int raised;

  Execution(Session session, Goal goal) {
    this.session = session;
    this.goal = goal;
  }

  /** This, and what it listens to. */
  List<Instrument> instruments() {
    return List.of(this, new Numbering(this::event));
  }

  @Override
  public void started(Run run) {
    DebugPort port = run.machine().debugWith(this::reached);
    inferior = new Inferior(run, port, events);
    watchpoints = new Watchpoints(port);
    session.connection.onAttention(
        () -> {
          port.reportFrom(0);
          if (session.connection.hasFailed()) {
            // The guest may be waiting for input.
            run.machine().stop();
          }
        });
    follow(goal);
  }

  Inferior inferior() {
    return Objects.requireNonNull(inferior, "the run has not started");
  }

  Moment moment() {
    return moment;
  }

  long eventCount() {
    return eventCount;
  }

  /** The monitor has found a broken invariant. */
  void violated(String description) {
    violation = Optional.of(description);
    port().reportFrom(0);
  }

  /** Sends the running thread a signal of gdb's own, of which gdb is then not told. */
  void raise(int signal) {
    edit(port -> port.raise(signal));
    raised = signal;
  }

  void edit(Consumer<DebugPort> change) {
    session.history.edit(port(), steps.previous(steps.thread()), change);
  }

  private DebugPort port() {
    return inferior().port();
  }

  private void event(Step step) {
    events.apply(step);
    eventCount = step.number();
    boolean wanted = goal instanceof Goal.Event event && event.number() == eventCount;
    boolean landing = step.event() instanceof UnwindEvent.Landing;
    eventKind = wanted ? step.kind() : eventKind;
    landed |= landing;
    if (wanted || landing) {
      port().reportFrom(0);
    }
  }

  private void reached(Moment next) {
    try {
      moment = next;
      long now = port().position();
      int previousThread = steps.thread();
      steps.reach(now, inferior().runningThread(), moment instanceof Moment.Instruction);
      if (moment instanceof Moment.Instruction && steps.isInCall()) {
        steps.leave(port().pc(), port().stackPointer(), landed);
      }
      Optional<Watchpoint> hit = Objects.requireNonNull(watchpoints).takeHit();
      if (session.history.repeat(port())) {
        watchpoints.watch(session.watchpoints);
      }
      if (!(goal instanceof Goal.Quit)) {
        session.requireConnection();
      }
      if (!session.history.isInCall(now)) {
        stopHere(previousThread, hit).ifPresent(reply -> follow(session.stopped(this, reply)));
      }
      violation = Optional.empty();
      landed = false;
      goOn(now);
    } catch (StowawayException broken) {
      throw new Abandoned(Optional.empty(), broken);
    }
  }

  private void follow(Goal next) {
    goal = next;
    hasStepped = false;
    boolean stops = goal instanceof Goal.Forward || goal instanceof Goal.LastHit;
    port().clearAddresses();
    steps.returnAddresses().forEach(port()::reportAt);
    if (stops) {
      session.breakpoints.forEach(port()::reportAt);
    }
    Objects.requireNonNull(watchpoints).watch(stops ? session.watchpoints : List.of());
  }

  /** Takes note of what is about to happen, and says which position is the next of interest. */
  private void goOn(long now) {
    boolean instruction = moment instanceof Moment.Instruction;
    if (instruction && port().isIntercepted(port().pc()) && !inferior().isInRuntime()) {
      Steps.Call call = inferior().callHere();
      steps.enter(call);
      port().reportAt(call.returnAddress());
    }
    long next = session.history.nextEditAfter(now);
    if (goal instanceof Goal.Forward forward && forward.stepping() == steps.thread()) {
      hasStepped |= instruction || !session.history.discardsSignalAt(now);
      next = now + 1;
    } else if (goal instanceof Goal.Position target) {
      next = Math.min(next, target.position());
    } else if (goal instanceof Goal.LastHit search) {
      next = Math.min(next, search.before());
    } else if (goal instanceof Goal.Quit quit) {
      next = Math.min(next, quit.position());
    }
    port().reportFrom(next);
    boolean interruptible = goal instanceof Goal.Forward || goal instanceof Goal.Event;
    if (interruptible && session.connection.needsAttention()) {
      port().reportFrom(0);
    }
  }

  private Optional<StopReply> stopHere(int previousThread, Optional<Watchpoint> hit) {
    long now = port().position();
    boolean ended = moment instanceof Moment.End;
    if (goal instanceof Goal.Forward forward) {
      return hit.filter(unused -> forward.resumes(previousThread))
          .map(watchpoint -> StopReply.atWatchpoint(previousThread, watchpoint))
          .filter(unused -> !ended)
          .or(() -> forward(forward));
    } else if (goal instanceof Goal.Position target) {
      // Going back cannot be broken off, but Ctrl-C ends a command that goes back many times.
      return now >= target.position() || ended
          ? interrupt().or(() -> Optional.of(target.reply()))
          : Optional.empty();
    } else if (goal instanceof Goal.LastHit search) {
      noteHits(search, previousThread, hit);
    } else if (goal instanceof Goal.Event event && eventCount >= event.number()) {
      return Optional.of(
          StopReply.saying("After event %d (%s).".formatted(event.number(), eventKind)));
    } else if (goal instanceof Goal.Event && ended) {
      return Optional.of(
          StopReply.saying("The run ends after " + Text.count(eventCount, "event") + "."));
    } else if (goal instanceof Goal.Event) {
      return interrupt();
    } else if (goal instanceof Goal.Quit quit && now >= quit.position()) {
      throw new Abandoned(Optional.empty(), null);
    }
    return Optional.empty();
  }

  private Optional<StopReply> forward(Goal.Forward forward) {
    int running = steps.thread();
    if (violation.isPresent()) {
      return violation.map(StopReply::saying);
    }
    if (moment instanceof Moment.End end) {
      return session.stopAtEnd(end.outcome());
    }
    if (moment instanceof Moment.Signal signal) {
      boolean gdbsOwn = signal.number() == raised;
      raised = 0;
      return Optional.of(StopReply.signalled(SignalNumbers.toGdb(signal.number())))
          .filter(unused -> forward.resumes(running) && !gdbsOwn);
    }
    Optional<StopReply> interrupt = interrupt();
    if (interrupt.isPresent()) {
      return interrupt;
    }
    if (hasStepped && !inferior().threads().contains(forward.stepping())) {
      return Optional.of(StopReply.saying("The thread that was being stepped has exited."));
    }
    if (hasStepped && !steps.isInCallFrom(forward.stepping(), forward.from())) {
      return Optional.of(StopReply.stepped(forward.stepping()));
    }
    if (forward.resumes(running) && isAtBreakpoint()) {
      return Optional.of(StopReply.atBreakpoint(running));
    }
    return landed ? session.stopAtLanding(running, port().stackPointer()) : Optional.empty();
  }

  private Optional<StopReply> interrupt() {
    return session.connection.takeInterrupt()
        ? Optional.of(StopReply.signalled(SignalNumbers.INTERRUPT))
        : Optional.empty();
  }

  /** A watchpoint stops a run that goes backwards just before the access. */
  private void noteHits(Goal.LastHit search, int previousThread, Optional<Watchpoint> hit) {
    long now = port().position();
    long cause =
        Math.max(steps.previous(previousThread), lastHit.map(Goal.Position::position).orElse(0L));
    if (hit.isPresent() && !session.history.isInCall(cause)) {
      lastHit =
          Optional.of(new Goal.Position(cause, StopReply.atWatchpoint(previousThread, hit.get())));
    }
    if (now >= search.before() || moment instanceof Moment.End) {
      Goal.Position earliest = search.earliest();
      Goal next = lastHit.filter(last -> last.position() >= earliest.position()).orElse(earliest);
      throw new Abandoned(Optional.of(next), null);
    }
    if (isAtBreakpoint()) {
      lastHit = Optional.of(new Goal.Position(now, StopReply.atBreakpoint(steps.thread())));
    }
  }

  boolean isAtBreakpoint() {
    return moment instanceof Moment.Instruction
        && inferior().breakpointHere(session.breakpoints).isPresent();
  }
}
