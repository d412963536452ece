package dev.stowaway.simulator.run;

import dev.stowaway.simulator.Statistics;
import dev.stowaway.unwinder.frames.StackInspector;

/** The exception runtime on which a guest runs: ours, or its own. */
public sealed interface GuestRuntime permits JavaRuntime, StockRuntime {
  StackInspector inspector();

  Statistics statistics();
}
