package dev.stowaway.simulator.run;

import dev.stowaway.unwinder.frames.StackInspector;
import java.util.function.BooleanSupplier;

/** The exception runtime on which a guest runs: ours, or its own. */
public sealed interface GuestRuntime permits JavaRuntime, StockRuntime {
  StackInspector inspector();

  RuntimeCounts statistics();

  /** Asked before the run. The result says whether the running thread is in a cleanup. */
  BooleanSupplier watchCleanups();
}
