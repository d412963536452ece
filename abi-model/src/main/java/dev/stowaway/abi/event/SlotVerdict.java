package dev.stowaway.abi.event;

import org.apiguardian.api.API;

/** What a value in a slot turned out to be. */
@API(status = API.Status.STABLE)
public enum SlotVerdict {
  /** A return address: it lies in text. */
  IN_TEXT,
  /** The address of a record. */
  RECORD,
  /** Outside text but not a record, such as an address in generated code. */
  OUTSIDE_ARENA,
  /** In the arena, but not a record that names this slot. */
  OTHER_SLOT
}
