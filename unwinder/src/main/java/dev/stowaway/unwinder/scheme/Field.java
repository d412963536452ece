package dev.stowaway.unwinder.scheme;

/** The first words of a record, in order. The words after them belong to the runtime. */
public enum Field {
  /** The exception's unwind header. The runtime sets it. */
  EXCEPTION,
  /** What the slot held before the stash. The scheme sets it. */
  DISPLACED,
  /** The address of the word into which the record was stashed. The scheme sets it. */
  SLOT
}
