package dev.stowaway.simulator.schedule;

import dev.stowaway.simulator.run.Instrument;
import java.util.List;

/**
 * Carries out one {@link Injection} in one run. It may add steps of its own, by calling {@link
 * ScheduleDriver#reach}.
 */
public interface Injector extends Instrument {
  /** What could be done to the running thread at a step. */
  List<Choice.Inject> offers(ThreadStep step);

  void inject(int variant);
}
