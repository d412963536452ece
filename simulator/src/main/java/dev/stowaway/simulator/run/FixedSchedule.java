package dev.stowaway.simulator.run;

import java.util.List;
import java.util.function.Consumer;

/** Decides which thread runs, in place of the seed. */
public interface FixedSchedule {
  /** The word that names this schedule on a command line and in a trace. */
  String token();

  /** The instruments that make one run follow this schedule, and warn if it could not. */
  List<Instrument> follow(Consumer<String> warnings);
}
