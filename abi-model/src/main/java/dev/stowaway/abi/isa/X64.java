package dev.stowaway.abi.isa;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** System V x86-64 psABI, sections 3.2 (calls) and 3.6.2 (DWARF register numbers). */
final class X64 {
  static final RegisterFile REGISTERS = new RegisterFile(names(), 7, 6, 16, 17);

  static final CallingConvention CALLS =
      new CallingConvention(
          List.of(5, 4, 1, 2, 8, 9),
          0,
          5,
          List.of(0, 1),
          List.of(3, 6, 12, 13, 14, 15),
          OptionalInt.empty(),
          128);

  private X64() {}

  private static Map<Integer, String> names() {
    List<String> legacy = List.of("rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp");
    Map<Integer, String> names = new HashMap<>(Map.of(16, "rip"));
    for (int n = 0; n < 16; n++) {
      names.put(n, n < legacy.size() ? legacy.get(n) : "r" + n);
    }
    return Map.copyOf(names);
  }
}
