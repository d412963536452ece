package dev.stowaway.simulator.explain;

import dev.stowaway.simulator.monitor.Monitor;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.trace.Numbering;
import java.util.OptionalLong;

/** Finds the step of a page at which a run first breaks an invariant. It is for one run. */
public final class FirstViolation {
  private long latest;
  private OptionalLong step = OptionalLong.empty();

  /** The instruments to attach to the run. */
  public Instrument[] instruments(boolean shadowStack) {
    return new Instrument[] {
      new Numbering(each -> latest = each.number()),
      Monitor.windingDown(violation -> step = OptionalLong.of(step.orElse(latest)))
          .withShadowStack(shadowStack)
    };
  }

  /** Empty if the monitor has found nothing, as when only the output is wrong. */
  public OptionalLong step() {
    return step;
  }
}
