package dev.stowaway.abi.cfi;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.isa.Isa;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs an entry's instructions as far as one row (DWARF 5, section 6.4.3). Used once. */
final class RowBuilder {
  private static final int MAX_REMEMBERED = 256;

  /** What DW_CFA_remember_state keeps. Compilers count on the CFA being part of it. */
  private static final class State {
    final Map<Integer, RegisterRule> rules = new HashMap<>();

    /** The last CFA of this form. It outlives an expression, so half of it can be set later. */
    CfaRule.RegisterOffset registerOffset = new CfaRule.RegisterOffset(0, 0);

    @Nullable CfaRule cfa;
    boolean signed;

    State copy() {
      State copy = new State();
      copy.rules.putAll(rules);
      copy.registerOffset = registerOffset;
      copy.cfa = cfa;
      copy.signed = signed;
      return copy;
    }

    void defineCfa(int register, long offset) {
      registerOffset = new CfaRule.RegisterOffset(register, offset);
      cfa = registerOffset;
    }
  }

  private final Fde fde;
  private final long bias;
  private final InstructionReader reader;
  private final Deque<State> remembered = new ArrayDeque<>();
  private Map<Integer, RegisterRule> initialRules = Map.of();
  private State state = new State();
  private long argsSize;
  private long start;
  private long end;

  RowBuilder(Isa isa, Fde fde, long bias) {
    this.fde = fde;
    this.bias = bias;
    this.reader = new InstructionReader(isa, fde, bias);
    this.start = fde.function().start();
    this.end = fde.function().end();
  }

  /** The row for an address in the file. Its range has the bias added. */
  UnwindRow rowAt(long address) {
    if (run(fde.cie().instructions().copy(), address)) {
      initialRules = Map.copyOf(state.rules);
      run(fde.instructions().copy(), address);
    }
    if (state.cfa == null) {
      throw malformed("defines no CFA");
    }
    SigningKey key = fde.cie().augmentation().keyB() ? SigningKey.B : SigningKey.A;
    return new UnwindRow(
        new AddressRange(start + bias, end + bias),
        state.cfa,
        state.rules,
        fde.cie().returnAddressColumn(),
        state.signed ? key : SigningKey.NONE,
        argsSize);
  }

  /** Gives false if it stopped at a row that starts after the address. */
  private boolean run(Cursor in, long address) {
    while (in.hasMore()) {
      Instruction instruction = reader.read(in);
      long next = start;
      if (instruction instanceof Instruction.AdvanceLocation advance) {
        next += advance.bytes();
      } else if (instruction instanceof Instruction.SetLocation set) {
        next = set.address();
      } else {
        apply(instruction);
      }
      if (next < start) {
        throw malformed("moves backwards");
      }
      if (next > address) {
        end = Math.min(end, next);
        return false;
      }
      start = next;
    }
    return true;
  }

  private void apply(Instruction instruction) {
    if (instruction instanceof Instruction.SetRule set) {
      state.rules.put(set.register(), set.rule());
    } else if (instruction instanceof Instruction.Restore restore) {
      state.rules.compute(restore.register(), (register, rule) -> initialRules.get(register));
    } else if (instruction instanceof Instruction.DefCfa def) {
      state.defineCfa(def.register(), def.offset());
    } else if (instruction instanceof Instruction.DefCfaRegister def) {
      state.defineCfa(def.register(), state.registerOffset.offset());
    } else if (instruction instanceof Instruction.DefCfaOffset def) {
      state.defineCfa(state.registerOffset.register(), def.offset());
    } else if (instruction instanceof Instruction.DefCfaExpression def) {
      state.cfa = new CfaRule.Expression(def.expression());
    } else if (instruction instanceof Instruction.RememberState) {
      if (remembered.size() == MAX_REMEMBERED) {
        throw malformed("remembers more than " + MAX_REMEMBERED + " states");
      }
      remembered.push(state.copy());
    } else if (instruction instanceof Instruction.RestoreState) {
      if (remembered.isEmpty()) {
        throw malformed("restores a state that it did not remember");
      }
      state = remembered.pop();
    } else if (instruction instanceof Instruction.ArgsSize size) {
      argsSize = size.bytes();
    } else if (instruction instanceof Instruction.NegateRaState) {
      state.signed = !state.signed;
    }
  }

  private RuntimeException malformed(String problem) {
    return fde.instructions()
        .malformed("the FDE for " + hex(fde.function().start()) + " " + problem);
  }
}
