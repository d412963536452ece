package dev.stowaway.unwinder.scheme;

import dev.stowaway.abi.Spelling;

/**
 * A change that the return-address-slot proposal, or its rival {@code frame-table}, needs in order
 * to run real programs. The manual gives the rule behind each.
 */
public enum Repair {
  /** The setting {@code record-per-throw}. */
  RECORD_PER_THROW("keep a displaced address per throw or rethrow, not per exception object"),
  /** The setting {@code arena-check}. */
  ARENA_CHECK("take a value for a record only if it is in the arena and names its slot"),
  /** The setting {@code own-return-address}. */
  OWN_RETURN_ADDRESS("begin a walk at the entry point's own return address"),
  /** The setting {@code end-newest-caught}. */
  END_NEWEST_CAUGHT("end the newest caught record, which need not be the newest one"),
  /** The setting {@code late-restore}. */
  LATE_RESTORE("restore the slot when a rethrow leaves its handler, not when it starts"),
  /** The setting {@code terminate-record}. */
  TERMINATE_RECORD("make the exception current for the terminate handler"),
  /** The setting {@code signed-addresses}. */
  SIGNED_ADDRESSES("sign the stashed value as the frame would, and strip signatures"),
  /** The setting {@code backtraces}. */
  BACKTRACES("show displaced addresses, not records, to _Unwind_Backtrace"),
  /** The setting {@code return-into-record}. */
  RETURN_INTO_RECORD("go on to the displaced address when a function returns into a record"),
  /** The setting {@code report-blocked-walk}. */
  REPORT_BLOCKED_WALK("say so when a frame with no unwind entry may hide a record"),
  /** The setting {@code scan-stack}. */
  SCAN_STACK("walk past a frame with no unwind entry by reading its instructions"),
  /** The setting {@code idle-shortcut}. */
  IDLE_SHORTCUT("answer queries without a walk while no record exists in the process"),
  /** The setting {@code live-globals}. */
  LIVE_GLOBALS("answer each access to the block of __cxa_get_globals from the stack that makes it"),
  /** The setting {@code cached-counts}. */
  CACHED_COUNTS("keep in a record what lies above it, and count the exceptions in flight"),
  /** The setting {@code cfa-key}, which only {@code frame-table} has. */
  CFA_KEY("key the table by a frame's CFA, not by the address of its slot"),
  /** The setting {@code check-caller}, which only {@code frame-table} has. */
  CHECK_CALLER("take an entry for a frame's only if it has the frame's return address");

  private final String description;

  Repair(String description) {
    this.description = description;
  }

  /** Its name as a setting, such as {@code arena-check}. */
  public String key() {
    return Spelling.key(this);
  }

  /** What it does, in a few words. */
  public String description() {
    return description;
  }

  /** Whether {@code ra-slot} has it on by default, as it has all that apply to it. */
  public boolean isDefault() {
    return this != CFA_KEY && this != CHECK_CALLER;
  }
}
