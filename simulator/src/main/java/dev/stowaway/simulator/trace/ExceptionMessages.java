package dev.stowaway.simulator.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.emulator.machine.DryRun;
import dev.stowaway.emulator.machine.Machine;
import dev.stowaway.traces.names.SourceNames;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what a thrown object says about itself. It changes nothing in the guest. */
final class ExceptionMessages implements AutoCloseable {
  private static final int MAX_BYTES = 400;

  /** A dry run takes as long as a thousand throws. */
  private static final int MAX_DRY_RUNS = 1000;

  /** {@code what()} follows the two destructors (Itanium C++ ABI, section 2.5.2). */
  private static final int WHAT_IN_VTABLE = 2;

  /** In both libraries these return the word after the pointer to the vtable. */
  private static final Set<String> PLAIN_WHATS =
      Set.of("_ZNKSt13runtime_error4whatEv", "_ZNKSt11logic_error4whatEv");

  private final Machine machine;
  private final Guest guest;
  private final int wordSize;
  private final Map<Long, Boolean> isPlain = new HashMap<>();
  private @Nullable DryRun dryRun;
  private int dryRuns;

  ExceptionMessages(Machine machine) {
    this.machine = machine;
    guest = machine.guest();
    wordSize = guest.isa().wordSize();
  }

  /** Other code may be loaded where an object was. */
  void forget() {
    isPlain.clear();
  }

  /** What {@code what()} returns for the {@code std::exception} at an address. */
  Optional<String> what(long base) {
    long function = word(word(base) + (long) WHAT_IN_VTABLE * wordSize);
    if (isPlain.computeIfAbsent(function, at -> PLAIN_WHATS.contains(nameAt(at)))) {
      return Optional.of(string(word(base + wordSize)));
    } else if (++dryRuns > MAX_DRY_RUNS) {
      return Optional.empty();
    }
    dryRun = dryRun == null ? machine.dryRun() : dryRun;
    return dryRun.stringFrom(function, base, MAX_BYTES).map(bytes -> new String(bytes, UTF_8));
  }

  /** A thrown C string or {@code std::string}. The type is mangled. */
  Optional<String> text(String type, long object) {
    boolean isString = SourceNames.type(type).equals("std::string");
    if (isString && type.startsWith("NSt3__1")) {
      // libc++ keeps a short string after its first byte, whose lowest bit is then clear.
      boolean isShort = (word(object) & 1) == 0;
      return Optional.of(string(isShort ? object + 1 : word(object + 2L * wordSize)));
    }
    return isString || type.equals("PKc") || type.equals("Pc")
        ? Optional.of(string(word(object)))
        : Optional.empty();
  }

  /** A thrown integer (Itanium C++ ABI, section 5.1.5.2). */
  Optional<String> number(String type, long object) {
    int size =
        switch (type) {
          case "s", "t" -> Short.BYTES;
          case "i", "j" -> Integer.BYTES;
          case "l", "m" -> wordSize;
          case "x", "y" -> Long.BYTES;
          default -> 0;
        };
    if (size == 0) {
      return Optional.empty();
    }
    long bits = guest.memory().read(object, size);
    return Optional.of(
        "silx".contains(type)
            ? Long.toString(Cursor.signExtend(bits, size * Byte.SIZE))
            : Long.toUnsignedString(bits));
  }

  private String nameAt(long function) {
    return guest.code().nameAt(guest.isa().instructionAddress(function));
  }

  private String string(long address) {
    int length = 0;
    while (length < MAX_BYTES && guest.memory().read(address + length, 1) != 0) {
      length++;
    }
    return new String(guest.memory().readBytes(address, length), UTF_8);
  }

  private long word(long address) {
    return guest.memory().read(address, wordSize);
  }

  @Override
  public void close() {
    if (dryRun != null) {
      dryRun.close();
    }
  }
}
