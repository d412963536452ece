package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.FrameExpression;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.guest.Registers;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Where each register of one frame is: still in the CPU, saved in memory, computed, or lost. Values
 * are fetched only when asked for, and the thread's own registers stay as they are until a landing.
 */
final class FrameRegisters {
  private final UnwindTables tables;
  private final RegisterIndex index;
  private final Registers live;
  private final Cost cost;

  /** For each register, the address at which it is saved or the value that was computed. */
  private final long[] cells;

  private long saved;
  private long computed;
  private long lost;

  /** What a scheme has displaced from words of the stack; null while there is none. */
  private @Nullable Map<Long, Long> displaced;

  FrameRegisters(UnwindTables tables, Registers live, Cost cost) {
    this.tables = tables;
    this.index = tables.registers;
    this.live = live;
    this.cost = cost;
    cells = new long[index.count()];
    set(index.stackPointer, live.get(index.dwarfNumber(index.stackPointer)));
  }

  long stackPointer() {
    return cells[index.stackPointer];
  }

  boolean isLost(int register) {
    return register == RegisterIndex.NONE || (lost & 1L << register) != 0;
  }

  /** The address at which a register is saved, or 0. */
  long addressOf(int register) {
    return (saved & 1L << register) != 0 ? cells[register] : 0;
  }

  long get(int register) {
    if (isLost(register)) {
      throw new StowawayException(
          "an unwind table needs a register whose value is lost; the table is damaged, so rebuild the program");
    }
    if ((computed & 1L << register) != 0) {
      return cells[register];
    }
    if ((saved & 1L << register) != 0) {
      cost.wordsRead++;
      int size = tables.isa.sizeOf(index.dwarfNumber(register));
      return uncovered(cells[register], tables.memory.read(cells[register], size));
    }
    return live.get(index.dwarfNumber(register));
  }

  void uncover(long address, long value) {
    if (displaced == null) {
      displaced = new HashMap<>();
    }
    displaced.put(address, value);
  }

  long uncovered(long address, long value) {
    return displaced == null ? value : displaced.getOrDefault(address, value);
  }

  void set(int register, long value) {
    forget(register);
    cells[register] = value;
    computed |= 1L << register;
  }

  void lose(int register) {
    forget(register);
    lost |= 1L << register;
  }

  /** Changes a register that no callee has saved. */
  void setLive(int register, long value) {
    live.set(index.dwarfNumber(register), value);
  }

  long evaluate(FrameExpression expression, OptionalLong cfa) {
    return expression.evaluate(number -> get(index.of(number)), tables.memory, cfa);
  }

  /** The CFA of the frame that has these registers, and goes on at {@code resume}. */
  long cfaBy(FramePlan plan, long resume) {
    if (plan.row.cfa() instanceof CfaRule.Expression rule) {
      set(index.of(tables.isa.registers().programCounter()), resume); // A PLT's rule reads the PC.
      return evaluate(rule.expression(), OptionalLong.empty());
    }
    return get(plan.cfaIndex) + plan.cfaOffset;
  }

  /** Becomes the caller's registers. */
  void unwind(FramePlan plan, long cfa) {
    // Every rule speaks of this frame's values, so those that read some are evaluated first.
    long[] rare = plan.rareRules.isEmpty() ? cells : evaluateRareRules(plan, cfa);
    for (int i = 0; i < plan.savedIndexes.length; i++) {
      cells[plan.savedIndexes[i]] = cfa + plan.savedOffsets[i];
    }
    // The call overwrote the link register; only a signal frame has a rule that brings it back.
    saved = (saved & ~index.linkRegister) | plan.savedSet;
    computed &= ~(index.linkRegister | plan.savedSet);
    lost = (lost | index.linkRegister) & ~plan.savedSet;
    cells[index.stackPointer] = cfa;
    for (int i = 0; i < plan.rareRules.size(); i++) {
      apply(plan.rareRules.get(i), rare[i]);
    }
  }

  /** Gives the thread each register for which any frame on the way had a rule. */
  void install() {
    for (long set = (saved | computed) & index.installable; set != 0; set &= set - 1) {
      int register = Long.numberOfTrailingZeros(set);
      setLive(register, get(register));
    }
  }

  private long[] evaluateRareRules(FramePlan plan, long cfa) {
    return plan.rareRules.stream().mapToLong(each -> operand(each.rule(), cfa)).toArray();
  }

  /** The address that a rule gives, or the value if it gives a value. */
  long operand(RegisterRule rule, long cfa) {
    if (rule instanceof RegisterRule.Offset at) {
      return cfa + at.offset();
    } else if (rule instanceof RegisterRule.Expression at) {
      return evaluate(at.expression(), OptionalLong.of(cfa));
    } else if (rule instanceof RegisterRule.ValOffset value) {
      return cfa + value.offset();
    } else if (rule instanceof RegisterRule.ValExpression value) {
      return evaluate(value.expression(), OptionalLong.of(cfa));
    } else if (rule instanceof RegisterRule.Register other) {
      return get(index.of(other.register()));
    }
    return 0;
  }

  static boolean givesAddress(RegisterRule rule) {
    return rule instanceof RegisterRule.Offset || rule instanceof RegisterRule.Expression;
  }

  private void apply(FramePlan.RareRule each, long operand) {
    int register = each.index();
    if (each.rule() instanceof RegisterRule.Undefined) {
      lose(register);
    } else if (!givesAddress(each.rule())) {
      set(register, operand);
    } else if (register == index.stackPointer) {
      set(register, tables.memory.read(operand, tables.isa.wordSize()));
    } else {
      forget(register);
      cells[register] = operand;
      saved |= 1L << register;
    }
  }

  private void forget(int register) {
    long others = ~(1L << register);
    saved &= others;
    computed &= others;
    lost &= others;
  }
}
