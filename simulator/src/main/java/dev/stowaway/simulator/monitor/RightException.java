package dev.stowaway.simulator.monitor;

import dev.stowaway.simulator.observe.AbiCall;
import dev.stowaway.simulator.observe.AbiListener;
import dev.stowaway.simulator.observe.AbiObserver;
import dev.stowaway.simulator.observe.Activation;
import dev.stowaway.simulator.observe.Answer;
import dev.stowaway.simulator.observe.StackState;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.names.Names;
import dev.stowaway.unwinder.frames.StackInspector;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** {@link Invariant#RIGHT_EXCEPTION}: compares each answer of a runtime with what its stack has. */
final class RightException implements AbiListener {
  private final AbiObserver observer;
  private final StackInspector inspector;
  private final Rule.Reporter reporter;
  private final Consumer<String> undecided;

  /** Adds what a further rule knows of why an activation was lost, or nothing. */
  private Function<Activation, String> cause = activation -> "";

  /** Takes who is told when an answer can be neither accepted nor refused. */
  RightException(
      AbiObserver observer,
      StackInspector inspector,
      Rule.Reporter reporter,
      Consumer<String> undecided) {
    this.observer = observer;
    this.inspector = inspector;
    this.reporter = reporter;
    this.undecided = undecided;
  }

  void explainWith(Function<Activation, String> newCause) {
    cause = newCause;
  }

  @Override
  public void found(AbiCall call, Answer how, long exception, StackState state) {
    requireCurrent(
        how == Answer.RETHROWN ? "throw; found" : "the scheme answered", exception, state);
  }

  @Override
  public void counted(AbiCall call, long count, StackState state) {
    requireCount(count, state);
  }

  @Override
  public void misdelivered(AbiCall call, Activation receiver, long given) {
    report(
        "%s was on its way to %s, but the scheme delivered %s"
            .formatted(
                receiver.exception().describe(),
                function(receiver),
                observer.exceptions().describe(given)));
  }

  void requireCurrent(String answer, long found, StackState state) {
    if (isUndecided(state, found == 0) || observer.mayBeCurrent(found, state)) {
      return;
    }
    refuse(answer, found, state.handler());
  }

  void refuse(String answer, long found, Optional<Activation> handler) {
    String truth =
        handler
            .map(each -> function(each) + " is handling " + each.exception().describe())
            .orElse("no handler is active on this stack");
    report(
        "%s, but %s %s%s"
            .formatted(
                truth,
                answer,
                observer.exceptions().describe(found),
                handler.map(cause).orElse("")));
  }

  void requireCount(long count, StackState state) {
    if (isUndecided(state, count < state.uncaught()) || observer.mayBeCount(count, state)) {
      return;
    }
    String why =
        state.unwinding().map(cause).filter(each -> !each.isEmpty()).findFirst().orElse("");
    report(
        "this stack has %s in flight, but the scheme counted %d%s"
            .formatted(Text.count(state.uncaught(), "exception"), count, why));
  }

  /** Past a frame that it cannot pass, the observer has only the nearest frames to go by. */
  private boolean isUndecided(StackState state, boolean rightIfTheyAreAnotherStacks) {
    if (state.blockedAt() != 0) {
      undecided.accept(
          "the monitor cannot tell which exceptions lie past %s, which has no unwind entry"
              .formatted(Names.function(inspector.code().nameAt(state.blockedAt()))));
    }
    return state.blockedAt() != 0 && rightIfTheyAreAnotherStacks;
  }

  String function(Activation activation) {
    return Names.function(inspector.code().nameAt(activation.frame().pc()));
  }

  void report(String detail) {
    reporter.report(Invariant.RIGHT_EXCEPTION, detail);
  }
}
