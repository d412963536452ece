package dev.stowaway.simulator.debug;

import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.debug.DebugPort;
import dev.stowaway.emulator.debug.RegisterSet.Kind;
import dev.stowaway.emulator.debug.RegisterSet.Register;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * What the start of an intercepted function would have done. gdb accepts a stop only at its
 * breakpoint's own address, and sets that past the prologue. So the thread is shown there, with the
 * frame that the function's unwind entry describes.
 */
final class Prologue {
  /** The saved registers, by address. */
  final Map<Long, byte[]> words = new HashMap<>();

  /** The registers that gdb has written, which are shown as they are. */
  final Set<Register> writtenSince = new HashSet<>();

  /** By the register's name. */
  private final Map<String, Long> shown = new HashMap<>();

  private final Map<Register, byte[]> real = new HashMap<>();
  private final long address;

  /** The running thread must stand at the function's first instruction. */
  Prologue(Guest guest, DebugPort port, long address) {
    this.address = address;
    shown.put(port.register(Kind.PROGRAM_COUNTER).name(), address);
    shown.put(port.register(Kind.STACK_POINTER).name(), port.stackPointer());
    guest.code().describe(address).ifPresent(each -> buildFrame(guest, port, each.row()));
    List<byte[]> values = port.read(guest.threadId());
    for (int i = 0; i < values.size(); i++) {
      if (shown.containsKey(port.registers().get(i).name())) {
        real.put(port.registers().get(i), values.get(i));
      }
    }
  }

  long address() {
    return address;
  }

  /** Replaces the values of the registers that it sets. */
  void apply(List<Register> registers, List<byte[]> values) {
    for (int i = 0; i < values.size(); i++) {
      Long value = shown.get(registers.get(i).name());
      if (value != null && !writtenSince.contains(registers.get(i))) {
        values.set(i, Inferior.bytes(value, registers.get(i).size()));
      }
    }
  }

  /** Whether the running thread really stands where this shows it. */
  boolean isAt(DebugPort port) {
    return port.pc() == address
        && Objects.equals(shown.get(port.register(Kind.STACK_POINTER).name()), port.stackPointer());
  }

  /** Moves such a thread back to the function's first instruction. */
  void undo(DebugPort port) {
    real.forEach(port::write);
  }

  private void buildFrame(Guest guest, DebugPort port, UnwindRow row) {
    if (!(row.cfa() instanceof CfaRule.RegisterOffset rule)) {
      return;
    }
    Isa isa = guest.isa();
    long cfa = port.stackPointer() + (isa.calls().linkRegister().isPresent() ? 0 : isa.wordSize());
    long lowest = cfa - rule.offset();
    for (int register : isa.registers().names().keySet()) {
      boolean inRegister = register != isa.registers().programCounter();
      if (inRegister && row.rule(register) instanceof RegisterRule.Offset saved) {
        long value = guest.registers().get(register);
        words.put(cfa + saved.offset(), Inferior.bytes(value, isa.sizeOf(register)));
        lowest = Math.min(lowest, cfa + saved.offset());
      }
    }
    shown.put(port.register(Kind.STACK_POINTER).name(), lowest);
    shown.put(isa.registers().name(rule.register()), cfa - rule.offset());
  }
}
