package dev.stowaway.abi.isa;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** AAPCS64 section 6.1, in the numbers of "DWARF for the Arm 64-bit Architecture", section 4.1. */
final class Arm64 {
  private static final int V0 = 64;

  static final RegisterFile REGISTERS = new RegisterFile(names(), 31, 29, 32, V0);

  static final CallingConvention CALLS =
      new CallingConvention(
          List.of(0, 1, 2, 3, 4, 5, 6, 7),
          0,
          8,
          List.of(0, 1),
          IntStream.concat(IntStream.rangeClosed(19, 29), IntStream.rangeClosed(V0 + 8, V0 + 15))
              .boxed()
              .toList(),
          OptionalInt.of(30),
          0);

  private Arm64() {}

  private static Map<Integer, String> names() {
    Map<Integer, String> names = new HashMap<>(Map.of(31, "sp", 32, "pc"));
    IntStream.rangeClosed(0, 30).forEach(n -> names.put(n, "x" + n));
    IntStream.rangeClosed(8, 15).forEach(n -> names.put(V0 + n, "d" + n));
    return Map.copyOf(names);
  }
}
