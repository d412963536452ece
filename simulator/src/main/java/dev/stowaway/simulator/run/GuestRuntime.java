package dev.stowaway.simulator.run;

import dev.stowaway.simulator.observe.AbiObserver;
import dev.stowaway.unwinder.frames.StackInspector;
import java.util.function.BooleanSupplier;

/** The exception runtime on which a guest runs: ours, or its own. */
public sealed interface GuestRuntime permits JavaRuntime, StockRuntime {
  StackInspector inspector();

  /** Starts to watch at the first call, which must come before the run. */
  AbiObserver observer();

  RuntimeCounts statistics();

  /** Asked before the run. The result says whether the running thread is in a cleanup. */
  BooleanSupplier watchCleanups();
}
