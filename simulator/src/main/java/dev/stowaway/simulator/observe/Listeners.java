package dev.stowaway.simulator.observe;

import dev.stowaway.abi.event.UnwindEvent;
import java.util.List;

/** Passes all that it hears to each of a list of listeners. */
record Listeners(List<AbiListener> all) implements AbiListener {
  @Override
  public void entered(AbiCall call) {
    all.forEach(each -> each.entered(call));
  }

  @Override
  public void left(AbiCall call) {
    all.forEach(each -> each.left(call));
  }

  @Override
  public void event(UnwindEvent event) {
    all.forEach(each -> each.event(event));
  }

  @Override
  public void found(AbiCall call, Answer how, long exception, StackState state) {
    all.forEach(each -> each.found(call, how, exception, state));
  }

  @Override
  public void counted(AbiCall call, long count, StackState state) {
    all.forEach(each -> each.counted(call, count, state));
  }

  @Override
  public void misdelivered(AbiCall call, Activation receiver, long given) {
    all.forEach(each -> each.misdelivered(call, receiver, given));
  }

  @Override
  public void ended(AbiCall call, Activation activation) {
    all.forEach(each -> each.ended(call, activation));
  }

  @Override
  public void moved(Activation planned, Activation actual) {
    all.forEach(each -> each.moved(planned, actual));
  }

  @Override
  public void destroyed(ThrownException exception, boolean again) {
    all.forEach(each -> each.destroyed(exception, again));
  }

  @Override
  public void usedAfterDestruction(AbiCall call, ThrownException exception) {
    all.forEach(each -> each.usedAfterDestruction(call, exception));
  }

  @Override
  public void leaked(AbiCall call, ThrownException exception) {
    all.forEach(each -> each.leaked(call, exception));
  }
}
