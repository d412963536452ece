package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.LimitException;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.ehabi.FunctionBody;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.frame.SignalTrampoline;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.memory.Memory;
import java.util.List;
import java.util.Objects;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Walks a stack by its unwind tables. It finds each frame's return-address slot but does not read
 * it: what the slot's value means is for the scheme to say.
 */
public final class FrameCursor {

  private static final int CELL = Long.BYTES;

  // The cells of an _Unwind_Context. One for each register follows.
  private static final int RESUME = 0;
  private static final int MARK = 1;
  private static final int LOST = 2;
  private static final int NEW_RESUME = 3;
  private static final int REGISTERS = 4;

  /** Tells our contexts from another unwinder's. The lowest bit is set for an interrupted frame. */
  private static final long OURS = 0x5354_4f57_4157_4100L;

  private final UnwindTables tables;
  private final Registers live;
  private final Cost cost;
  private final FrameRegisters registers;

  private long resume;
  private boolean interrupted;
  private @Nullable FramePlan plan;
  private long cfa;
  private int depth;
  private long inexactPc;

  /**
   * What {@code _Unwind_SetIP} was given, or 0. The frame is still looked up by its own address.
   */
  private long newResume;

  /** Says what is a record, in a walk that reads the code of frames; otherwise null. */
  private @Nullable LongPredicate isRecord;

  private boolean undecided;
  private boolean passedOpaque;

  // The frame at the last depth that was a power of two, to find a cycle by Brent's method.
  private long markedCfa;
  private long markedResume;

  private FrameCursor(UnwindTables tables, Registers live, Cost cost) {
    this.tables = tables;
    this.live = live;
    this.cost = cost;
    registers = new FrameRegisters(tables, live, cost);
    resume = live.get(tables.isa.registers().programCounter());
    interrupted = true;
  }

  /** Starts at a thread's current instruction. */
  public static FrameCursor at(UnwindTables tables, Registers live, Cost cost) {
    FrameCursor cursor = new FrameCursor(tables, live, cost);
    cursor.lookUp();
    return cursor;
  }

  /** Starts at the first instruction of a function, which needs no table. */
  public static FrameCursor atEntry(UnwindTables tables, Registers live, Cost cost) {
    FrameCursor cursor = new FrameCursor(tables, live, cost);
    cursor.enter(tables.entryPlan);
    return cursor;
  }

  /** Takes up a walk that {@link #save} left in guest memory. */
  public static FrameCursor load(UnwindTables tables, Registers live, Cost cost, long context) {
    LongUnaryOperator cell = index -> tables.memory.read(context + index * CELL, CELL);
    if ((cell.applyAsLong(MARK) & ~1) != OURS) {
      throw new StowawayException(
          "the program uses an unwinder with no symbols to intercept (as after -static-libgcc and strip), which bypasses the Java runtime; use --scheme stock");
    }
    FrameCursor cursor = new FrameCursor(tables, live, cost);
    cursor.resume = cell.applyAsLong(RESUME);
    cursor.newResume = cell.applyAsLong(NEW_RESUME);
    cursor.interrupted = cell.applyAsLong(MARK) != OURS;
    long lost = cell.applyAsLong(LOST);
    for (int i = 0; i < tables.registers.count(); i++) {
      if ((lost & 1L << i) != 0) {
        cursor.registers.lose(i);
      } else {
        cursor.registers.set(i, cell.applyAsLong((long) REGISTERS + i));
      }
    }
    cursor.lookUp();
    return cursor;
  }

  /** Writes this position as an {@code _Unwind_Context}. */
  public void save(Memory memory, long context) {
    long lost = 0;
    for (int i = 0; i < tables.registers.count(); i++) {
      if (registers.isLost(i)) {
        lost |= 1L << i;
      } else {
        memory.write(context + (long) (REGISTERS + i) * CELL, CELL, registers.get(i));
      }
    }
    memory.write(context + RESUME * CELL, CELL, resume);
    memory.write(context + MARK * CELL, CELL, interrupted ? OURS | 1 : OURS);
    memory.write(context + LOST * CELL, CELL, lost);
    memory.write(context + NEW_RESUME * CELL, CELL, newResume);
  }

  /**
   * Lets this walk pass frames that the tables leave out or may describe wrongly. No exception may
   * be unwound that way, so it serves only to find records.
   */
  public FrameCursor readingCode(LongPredicate recordTest) {
    isRecord = recordTest;
    if (plan != tables.entryPlan) {
      enter(checked(plan, 0));
    }
    return this;
  }

  /** Where the frame goes on, as a code pointer; 0 past the outermost frame. */
  public long resumeAddress() {
    return newResume != 0 ? newResume : resume;
  }

  public void setResumeAddress(long address) {
    newResume = address;
  }

  /** Whether the frame was stopped before an instruction, rather than within a call. */
  public boolean isInterrupted() {
    return interrupted;
  }

  /** The address to look up. A return address may already belong to the next function. */
  public long pc() {
    return interrupted ? tables.isa.instructionAddress(resume) : tables.isa.withinCall(resume);
  }

  public long stackPointer() {
    return registers.stackPointer();
  }

  public long cfa() {
    return cfa;
  }

  /** Whether the tables cover this frame. Otherwise the walk has ended. */
  public boolean isDescribed() {
    return plan != null;
  }

  public FrameDescription description() {
    return plan().description;
  }

  /** A register by its DWARF number; 0 if this frame's value is lost. */
  public long register(int number) {
    int index = tables.registers.of(number);
    return registers.isLost(index) ? 0 : registers.get(index);
  }

  public void setRegister(int number, long value) {
    int index = tables.registers.of(number);
    if (index != RegisterIndex.NONE) {
      registers.set(index, value);
    }
  }

  /**
   * The DWARF numbers, in order, of the registers that this frame has moved, but the return
   * address.
   */
  int[] registersWithRules() {
    return plan().ruled;
  }

  /** Where this frame has saved a register of its caller, or 0. */
  public long addressOfSaved(int number) {
    RegisterRule rule = plan().row.rule(number);
    return FrameRegisters.givesAddress(rule) ? registers.operand(rule, cfa) : 0;
  }

  /** Makes the rest of the walk read another value at a word of the stack. */
  public void uncover(long address, long value) {
    registers.uncover(address, value);
  }

  /** What this walk takes a word to hold, given what is there. */
  public long uncovered(long address, long value) {
    return registers.uncovered(address, value);
  }

  /** Whether the function keeps its return address in a register at this point. */
  public boolean isPopped() {
    return plan().isPopped;
  }

  /** Where the return address is in memory, or 0. */
  public long slot() {
    RegisterRule rule = plan().returnAddress;
    if (FrameRegisters.givesAddress(rule)) {
      return registers.operand(rule, cfa);
    }
    return isPopped() && !hasLostReturnAddress()
        ? registers.addressOf(plan().returnAddressIndex)
        : 0;
  }

  /** The return address of a frame that has no {@link #slot}; 0 if it has none at all. */
  public long unsavedReturnAddress() {
    if (!isPopped()) {
      return registers.operand(plan().returnAddress, cfa);
    }
    return hasLostReturnAddress() ? 0 : registers.get(plan().returnAddressIndex);
  }

  /**
   * Changes a return address that is in one of the thread's registers.
   *
   * @return false if the frame has no return address to change
   */
  public boolean setUnsavedReturnAddress(long value) {
    if (!isPopped() || hasLostReturnAddress()) {
      return false;
    }
    registers.setLive(plan().returnAddressIndex, value);
    return true;
  }

  /** Whether the walk cannot go on although the stack may. */
  public boolean isBlocked() {
    if (isRecord != null) {
      return undecided;
    }
    return plan == null
        ? resume != 0 && !new StackBase(tables).isAt(pc(), resume)
        : hasLostReturnAddress();
  }

  /** The words of the stack that this frame's caller will need: all that the frame has saved. */
  public long[] savedWords() {
    return IntStream.of(plan().ruled)
        .mapToLong(this::addressOfSaved)
        .filter(at -> at != 0)
        .toArray();
  }

  /** Whether a word is an address to which a signal handler would return. */
  public boolean isSignalReturn(long word) {
    return tables.isExecutable(word)
        && SignalTrampoline.describe(tables.isa, tables.memory, word).isPresent();
  }

  /** Whether the walk has come to a frame that only its code describes. */
  public boolean hasPassedOpaque() {
    return passedOpaque;
  }

  /** Whether this frame is the base of the stack that a thread or the program started on. */
  public boolean startsThread() {
    return resume != 0 && new StackBase(tables).startsThread(pc(), resume);
  }

  /**
   * Where the walk last came to an interrupted frame whose row may not hold, or 0. From there on it
   * may have passed over frames.
   */
  public long inexactPc() {
    return inexactPc;
  }

  /** Moves to the caller, and says whether the tables cover it. */
  public boolean step(long returnAddress) {
    FramePlan callee = plan();
    countFrame();
    cost.framesWalked++;
    if (returnAddress == 0 && hasLostReturnAddress()) {
      plan = null; // The position stays, so that the frame can be named.
      return false;
    }
    long calleeResume = depth == 1 ? 0 : resume;
    registers.unwind(callee, cfa);
    resume = tables.isa.stripSignature(returnAddress);
    newResume = 0;
    interrupted = callee.description.signalFrame();
    cost.tableLookups++;
    boolean ends = resume == 0 && !(interrupted && isRecord != null);
    enter(ends ? null : checked(tables.plan(pc(), resume), calleeResume));
    return plan != null;
  }

  /** The plan to follow, given the one that the tables have. */
  private @Nullable FramePlan checked(@Nullable FramePlan listed, long calleeResume) {
    boolean inexact =
        interrupted
            && listed != null
            && !FunctionBody.isSure(tables.code(), tables.memory, listed.row, resume);
    if (isRecord == null) {
      inexactPc = inexact ? pc() : inexactPc;
      return listed;
    }
    if (listed != null && !inexact && canFollow(listed)) {
      boolean faked =
          listed.precedesFunction
              && !interrupted
              && new StackBase(tables).isFakedReturn(resume, calleeResume);
      return faked ? null : listed;
    }
    OpaqueFrame frame = new OpaqueFrame(tables, registers, cost, isRecord, pc(), resume);
    OpaqueFrame.Verdict verdict = frame.examine(listed == null ? null : listed.description);
    undecided = verdict instanceof OpaqueFrame.Verdict.Undecided;
    if (!(verdict instanceof OpaqueFrame.Verdict.Called called)) {
      return null;
    }
    passedOpaque |= listed == null;
    FrameDescription description =
        listed == null
            ? FrameDescription.of(called.row())
            : listed.description.withRow(called.row());
    return new FramePlan(description, tables.registers, false);
  }

  private boolean canFollow(FramePlan listed) {
    boolean hasCfa = listed.cfaIndex == RegisterIndex.NONE || !registers.isLost(listed.cfaIndex);
    return hasCfa && !(listed.isPopped && registers.isLost(listed.returnAddressIndex));
  }

  /** Makes the thread go on in this frame, at a landing pad. */
  public void land(long landingPad, long exception, long selector) {
    registers.install();
    List<Integer> data = tables.isa.calls().landingData();
    live.set(data.get(0), exception);
    live.set(data.get(1), selector);
    live.set(tables.isa.registers().stackPointer(), stackPointer() + plan().row.argsSize());
    live.jump(landingPad | (resume & tables.isa.modeBits()));
  }

  private void countFrame() {
    if (++depth > tables.maxFrames) {
      throw new LimitException(
          "a walk up the stack passed its limit of %d frames; raise %s, unless the stack is damaged"
              .formatted(tables.maxFrames, Limit.WALK_DEPTH.option()));
    }
    if (cfa == markedCfa && resume == markedResume) {
      throw new StowawayException(
          "the frames of the stack form a cycle; look for a write that damages the stack, or for a wrong unwind entry");
    }
    if (Integer.bitCount(depth) == 1) {
      markedCfa = cfa;
      markedResume = resume;
    }
  }

  /** A function that never returns may let its calls overwrite the link register. */
  private boolean hasLostReturnAddress() {
    return isPopped() && registers.isLost(plan().returnAddressIndex);
  }

  private void lookUp() {
    cost.tableLookups++;
    enter(resume == 0 ? null : tables.plan(pc(), resume));
  }

  private void enter(@Nullable FramePlan next) {
    plan = next;
    cfa = next == null ? 0 : registers.cfaBy(next, resume);
  }

  private FramePlan plan() {
    return Objects.requireNonNull(plan, "the walk has ended");
  }
}
