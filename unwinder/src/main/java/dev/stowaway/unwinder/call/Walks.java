package dev.stowaway.unwinder.call;

import dev.stowaway.abi.guest.Registers;
import dev.stowaway.unwinder.frames.Cost;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.frames.UnwindTables;
import dev.stowaway.unwinder.record.Records;

/** Starts and continues the walks that the runtime makes for itself during one call. */
public record Walks(UnwindTables tables, CallFrame frame, Records records, Cost cost) {
  /** Starts at the runtime's own frame. */
  public static FrameCursor ownFrame(UnwindTables tables, CallFrame frame, Cost cost) {
    Registers registers = tables.guest().registers();
    return frame.isPushed()
        ? FrameCursor.at(tables, registers, cost)
        : FrameCursor.atEntry(tables, registers, cost);
  }

  public FrameCursor ownFrame() {
    return ownFrame(tables, frame, cost);
  }

  /** Starts at the frame that called the runtime. */
  public FrameCursor callingFrame() {
    FrameCursor cursor = ownFrame();
    toCaller(cursor);
    return cursor;
  }

  /** Takes up the walk in an {@code _Unwind_Context}. */
  public FrameCursor frameIn(long context) {
    return FrameCursor.load(tables, tables.guest().registers(), cost, context);
  }

  /** Moves a walk on by the return address that the scheme gives. */
  public boolean toCaller(FrameCursor cursor) {
    return cursor.step(records.returnAddress(cursor));
  }
}
