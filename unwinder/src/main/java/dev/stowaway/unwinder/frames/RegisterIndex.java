package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.isa.Isa;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Numbers an ISA's registers without gaps, so that a set of them fits the bits of a long. */
final class RegisterIndex {
  static final int NONE = -1;

  private static final Map<Isa, RegisterIndex> KNOWN = new ConcurrentHashMap<>();

  final int stackPointer;

  /** What a landing pad can be given: all but the stack pointer and the program counter. */
  final long installable;

  final long linkRegister;
  private final int[] dwarfNumbers;

  private RegisterIndex(Isa isa) {
    dwarfNumbers = isa.registers().names().keySet().stream().mapToInt(n -> n).sorted().toArray();
    stackPointer = of(isa.registers().stackPointer());
    long fixed = 1L << stackPointer | 1L << of(isa.registers().programCounter());
    installable = ((1L << dwarfNumbers.length) - 1) & ~fixed;
    linkRegister = isa.calls().linkRegister().stream().mapToLong(n -> 1L << of(n)).sum();
  }

  static RegisterIndex forIsa(Isa isa) {
    return KNOWN.computeIfAbsent(isa, RegisterIndex::new);
  }

  int count() {
    return dwarfNumbers.length;
  }

  /** The index of a DWARF register, or {@link #NONE} for one that an unwinder does not follow. */
  int of(int dwarfNumber) {
    return Math.max(Arrays.binarySearch(dwarfNumbers, dwarfNumber), NONE);
  }

  int dwarfNumber(int index) {
    return dwarfNumbers[index];
  }
}
