package dev.stowaway.abi.event;

/** Receives events as they happen. Producers test {@link #listening} before they build one. */
@FunctionalInterface
public interface EventSink {
  EventSink NONE = event -> {};

  void accept(Event event);

  default boolean listening() {
    return this != NONE;
  }
}
