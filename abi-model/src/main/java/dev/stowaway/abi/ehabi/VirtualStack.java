package dev.stowaway.abi.ehabi;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.FrameExpression;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.frame.RowText;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntToLongFunction;

/**
 * Runs unwinding instructions on symbols instead of values, which gives the row that DWARF would
 * have for the function's body. The final vsp is the CFA.
 */
final class VirtualStack {
  /** A register's value in the frame or, where a popped value is used, a word in memory. */
  private sealed interface Base {}

  private record InRegister(int register) implements Base {}

  private record WordAt(Address address) implements Base {}

  private record Address(Base base, long offset) implements FrameExpression {
    Address plus(long bytes) {
      return new Address(base, offset + bytes);
    }

    @Override
    public long evaluate(IntToLongFunction registers, MemoryReader memory, OptionalLong cfa) {
      long start =
          base instanceof WordAt word
              ? memory.read(word.address().evaluate(registers, memory, cfa), Integer.BYTES)
              : registers.applyAsLong(((InRegister) base).register());
      return start + offset;
    }

    @Override
    public String toString() {
      return RowText.sum(
          base instanceof WordAt word
              ? "[" + word.address() + "]"
              : Isa.ARM.registers().name(((InRegister) base).register()),
          offset);
    }
  }

  private final Map<Integer, Address> saved = new HashMap<>();
  private Address vsp = new Address(new InRegister(Arm.SP), 0);

  private VirtualStack() {}

  /** The row for some code, unless its instructions refuse to unwind. */
  static Optional<UnwindRow> row(AddressRange code, List<Opcode> opcodes) {
    if (opcodes.contains(new Opcode.Refuse())) {
      return Optional.empty();
    }
    VirtualStack stack = new VirtualStack();
    opcodes.forEach(stack::run);
    return Optional.of(stack.toRow(code));
  }

  private void run(Opcode opcode) {
    if (opcode instanceof Opcode.Advance advance) {
      vsp = vsp.plus(advance.bytes());
    } else if (opcode instanceof Opcode.Discard discard) {
      vsp = vsp.plus(discard.bytes());
    } else if (opcode instanceof Opcode.SetFrom set) {
      Address popped = saved.get(set.register());
      vsp = new Address(popped == null ? new InRegister(set.register()) : new WordAt(popped), 0);
    } else if (opcode instanceof Opcode.Pop pop) {
      for (int register : pop.registers()) {
        saved.put(register, vsp);
        vsp = vsp.plus(pop.size());
      }
      // A popped sp takes effect only after the whole instruction.
      Address popped = saved.remove(Arm.SP);
      vsp = popped == null ? vsp.plus(pop.padding()) : new Address(new WordAt(popped), 0);
    }
  }

  private UnwindRow toRow(AddressRange code) {
    Map<Integer, RegisterRule> rules = new HashMap<>();
    saved.forEach((register, address) -> rules.put(register, rule(address)));
    rules.keySet().retainAll(Isa.ARM.registers().names().keySet());
    CfaRule cfa =
        vsp.base() instanceof InRegister base
            ? new CfaRule.RegisterOffset(base.register(), vsp.offset())
            : new CfaRule.Expression(vsp);
    int returnAddress = saved.containsKey(Arm.PC) ? Arm.PC : Arm.LR;
    return new UnwindRow(code, cfa, rules, returnAddress, SigningKey.NONE, 0);
  }

  private RegisterRule rule(Address address) {
    return address.base().equals(vsp.base())
        ? new RegisterRule.Offset(address.offset() - vsp.offset())
        : new RegisterRule.Expression(address);
  }
}
