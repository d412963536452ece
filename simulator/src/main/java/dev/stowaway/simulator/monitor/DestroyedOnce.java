package dev.stowaway.simulator.monitor;

import dev.stowaway.simulator.observe.AbiCall;
import dev.stowaway.simulator.observe.AbiListener;
import dev.stowaway.simulator.observe.ThrownException;

/**
 * {@link Invariant#DESTROYED_ONCE}. The copies of an exception_ptr cannot be seen, so an exception
 * that one has held is not required to be destroyed.
 */
record DestroyedOnce(Rule.Reporter reporter) implements AbiListener {
  @Override
  public void destroyed(ThrownException exception, boolean again) {
    if (again) {
      report(exception, "is destroyed a second time");
    } else if (exception.isInUse()) {
      report(exception, "is destroyed while a handler or cleanup still uses it");
    }
  }

  @Override
  public void usedAfterDestruction(AbiCall call, ThrownException exception) {
    report(exception, "was destroyed while an exception_ptr still held it");
  }

  @Override
  public void leaked(AbiCall call, ThrownException exception) {
    report(exception, "is not destroyed when its last handler ends");
  }

  private void report(ThrownException exception, String what) {
    reporter.report(Invariant.DESTROYED_ONCE, exception.describe() + " " + what);
  }
}
