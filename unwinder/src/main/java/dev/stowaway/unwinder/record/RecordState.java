package dev.stowaway.unwinder.record;

/** What a record stands for. Its word in guest memory holds the ordinal. */
public enum RecordState {
  FREE,
  UNWINDING,
  CAUGHT,
  /** Unwinding, in place of a caught record whose handler has yet to end. */
  RETHROWN,
  /** Unwinding and foreign, but counted as uncaught, as libstdc++ does after {@code throw;}. */
  COUNTED
}
