package dev.stowaway.simulator.run;

import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.unwinder.record.AccessListener;

/** Something that watches or steers one run, such as a recorder or a monitor. */
public interface Instrument {
  /** An instrument that only receives events. */
  static Instrument listening(EventSink sink) {
    return new Instrument() {
      @Override
      public EventSink events() {
        return sink;
      }
    };
  }

  /** Asked once, before the program is loaded. */
  default EventSink events() {
    return EventSink.NONE;
  }

  /** Asked once, before the program is loaded. */
  default AccessListener accesses() {
    return AccessListener.NONE;
  }

  /** The program is loaded and the runtime connected, and no guest code has run. */
  default void started(Run run) {}

  /** The guest has stopped for good, and its memory can still be read. */
  default void ended(Run run, Outcome outcome) {}
}
