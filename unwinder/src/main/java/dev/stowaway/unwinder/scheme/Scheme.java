package dev.stowaway.unwinder.scheme;

import dev.stowaway.abi.isa.Isa;
import java.util.function.LongPredicate;

/**
 * A proposal for where exception state lives.
 *
 * <p>The runtime makes one <em>record</em> in guest memory for each throw and rethrow. A scheme's
 * job is to put that record where it can be found again by calls that have no argument, such as
 * {@code __cxa_end_catch} and {@code std::current_exception}.
 *
 * <p>A scheme keeps no state in Java: all that it remembers goes through the {@link Port}. Another
 * thread or a signal handler may run between any two accesses.
 */
public interface Scheme {
  /** Makes a record the newest one, just before a landing pad of {@code frame} is entered. */
  void stash(Port port, Frame frame, long record);

  /**
   * Offers the stashed records to {@code wanted}, newest first.
   *
   * @return the first that it accepts, or 0
   */
  long find(Port port, LongPredicate wanted);

  /**
   * Like {@link #find}, and undoes the stash of the accepted record, which need not be the newest.
   */
  long restore(Port port, LongPredicate wanted);

  /**
   * Where a frame really returns to; every walk asks before it leaves a frame. A scheme that
   * displaces that address or a saved register overrides this: see {@link Frame#uncover}.
   */
  default long returnAddress(Port port, Frame frame) {
    return frame.loadSlot();
  }

  /** Runs on each new thread but the first, before any of its code. */
  default void startThread(Port port) {}

  /** Whether the scheme can be built on an instruction set at all. */
  default boolean supports(Isa isa) {
    return true;
  }

  /**
   * What a write through {@code __cxa_get_globals} applies to: any address that is the same for all
   * code that shares a list of records, or 0 for the running stack.
   */
  default long owner(Port port) {
    return 0;
  }

  /**
   * Whether the runtime makes one of its repairs to the original proposal. {@link
   * Repair#CACHED_COUNTS} is right only where records belong to a stack, so a scheme must ask for
   * it.
   */
  default boolean uses(Repair repair) {
    return repair.isDefault() && repair != Repair.CACHED_COUNTS;
  }
}
