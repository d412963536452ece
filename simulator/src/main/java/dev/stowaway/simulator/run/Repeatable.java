package dev.stowaway.simulator.run;

import dev.stowaway.abi.event.Outcome;
import java.util.List;

/** A run that goes the same way each time that it is made. */
@FunctionalInterface
public interface Repeatable {
  Outcome run(Streams streams, List<Instrument> instruments);
}
