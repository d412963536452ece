package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.LimitException;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.guest.Memory;
import dev.stowaway.abi.guest.Registers;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Walks a stack by its unwind tables. It finds each frame's return-address slot but does not read
 * it: what the slot's value means is for the scheme to say.
 */
public final class FrameCursor {

  private static final int CELL = Long.BYTES;

  private final Tables tables;
  private final Registers live;
  private final Cost cost;
  private final FrameRegisters registers;

  private long resume;
  private boolean interrupted;
  private @Nullable FramePlan plan;
  private long cfa;
  private int depth;
  private long inexactPc;

  // The frame at the last depth that was a power of two, to find a cycle by Brent's method.
  private long markedCfa;
  private long markedResume;

  private FrameCursor(Tables tables, Registers live, Cost cost) {
    this.tables = tables;
    this.live = live;
    this.cost = cost;
    registers = new FrameRegisters(tables, live, cost);
    resume = live.get(tables.isa.registers().programCounter());
    interrupted = true;
  }

  /** Starts at a thread's current instruction. */
  public static FrameCursor at(Tables tables, Registers live, Cost cost) {
    FrameCursor cursor = new FrameCursor(tables, live, cost);
    cursor.lookUp();
    return cursor;
  }

  /** Starts at the first instruction of a function, which needs no table. */
  public static FrameCursor atEntry(Tables tables, Registers live, Cost cost) {
    FrameCursor cursor = new FrameCursor(tables, live, cost);
    cursor.enter(tables.entryPlan);
    return cursor;
  }

  /** Takes up a walk that {@link #save} left in guest memory. */
  public static FrameCursor load(Tables tables, Registers live, Cost cost, long context) {
    FrameCursor cursor = new FrameCursor(tables, live, cost);
    cursor.resume = tables.memory.read(context, CELL);
    cursor.interrupted = tables.memory.read(context + CELL, CELL) != 0;
    long lost = tables.memory.read(context + 2 * CELL, CELL);
    for (int i = 0; i < tables.registers.count(); i++) {
      if ((lost & 1L << i) != 0) {
        cursor.registers.lose(i);
      } else {
        cursor.registers.set(i, tables.memory.read(context + (3L + i) * CELL, CELL));
      }
    }
    cursor.lookUp();
    return cursor;
  }

  /** Writes this position as an {@code _Unwind_Context}, of 3 longs and one for each register. */
  public void save(Memory memory, long context) {
    long lost = 0;
    for (int i = 0; i < tables.registers.count(); i++) {
      if (registers.isLost(i)) {
        lost |= 1L << i;
      } else {
        memory.write(context + (3L + i) * CELL, CELL, registers.get(i));
      }
    }
    memory.write(context, CELL, resume);
    memory.write(context + CELL, CELL, interrupted ? 1 : 0);
    memory.write(context + 2 * CELL, CELL, lost);
  }

  /** Where the frame goes on, as a code pointer; 0 past the outermost frame. */
  public long resumeAddress() {
    return resume;
  }

  public void setResumeAddress(long address) {
    resume = address;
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
    RegisterRule rule = plan().returnAddress;
    return rule instanceof RegisterRule.SameValue || rule instanceof RegisterRule.Register;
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
    return plan == null ? resume != 0 && !tables.isStackBase(pc(), resume) : hasLostReturnAddress();
  }

  /**
   * Where the walk last came to an interrupted frame whose row may not hold, or 0. From there on it
   * may have passed over frames.
   */
  public long inexactPc() {
    return inexactPc;
  }

  /** What this frame does with a type of exception, in the terms of {@link Personality}. */
  public Finding examine(long thrown) {
    return tables.personality().examine(plan(), pc(), thrown);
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
    registers.unwind(callee, cfa);
    resume = tables.isa.stripSignature(returnAddress);
    interrupted = callee.description.signalFrame();
    lookUp();
    if (interrupted && plan != null && !Exactness.holdsAt(tables, plan.row, resume)) {
      inexactPc = pc();
    }
    return plan != null;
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
    if (next == null) {
      cfa = 0;
    } else if (next.row.cfa() instanceof CfaRule.Expression rule) {
      setRegister(tables.isa.registers().programCounter(), resume); // A PLT's rule reads the PC.
      cfa = registers.evaluate(rule.expression(), OptionalLong.empty());
    } else {
      cfa = registers.get(next.cfaIndex) + next.cfaOffset;
    }
  }

  private FramePlan plan() {
    return Objects.requireNonNull(plan, "the walk has ended");
  }
}
