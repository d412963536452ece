package dev.stowaway.traces.format;

import dev.stowaway.abi.event.Event;

/**
 * An event in its place in a run.
 *
 * @param number counts from 1, and is how every command refers to the event
 * @param thread the thread that was running; for a switch, the one that stops
 */
public record Step(long number, int thread, Event event) implements Entry {
  /** The event's kind as a trace spells it, such as {@code begin-catch}. */
  public String kind() {
    return kindOf(event);
  }

  public static String kindOf(Event event) {
    return Kinds.nameOf(event);
  }
}
