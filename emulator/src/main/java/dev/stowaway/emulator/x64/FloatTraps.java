package dev.stowaway.emulator.x64;

import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Pages;
import dev.stowaway.emulator.unicorn.SystemEngine;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Makes the instructions that need a {@link Correction} stop the CPU, at no cost to the others.
 * When a new block has one, it is translated again with a trap in that place. The guest never sees
 * the trap, which is in its memory only during that translation.
 *
 * <p>A few such instructions are common in programs that never look at their floating-point
 * environment. Those are left alone until the program sets the environment itself.
 */
final class FloatTraps implements SystemEngine.TranslationListener {
  /** How much of the environment a program has set. Each level needs more traps. */
  enum Use {
    NONE,
    /** Only the treatment of denormals, as {@code -ffast-math} sets it at the start. */
    DENORMALS,
    ANY
  }

  /** How many bytes before and after an instruction the patterns see. */
  private static final int BEFORE = 8;

  private static final int AFTER = 48;

  /** Code in hexadecimal, with a bar before the instruction in question. */
  private static final class Idioms {
    /** libm reads MXCSR, and branches unless its rounding mode is the default. */
    static final Pattern ROUNDING_CHECK =
        Pattern.compile(
            ".*\\|0fae[159]c24(..)*(80e.9f|ff9fffff)(..){0,24}(00600000|80e.60)(..){0,8}(0f85|75).*");

    /** Saving and restoring, by glibc's lazy binding, by its contexts and by Boost.Context. */
    static final Pattern CONTEXT_SWITCH =
        Pattern.compile(
            ".*(4c894c2430\\|0fae442440|\\|0fae4c24404c8b4c2430"
                + "|\\|(d931)?(d921)?0fae9.c0010000"
                + "|\\|0fae(18d97804|1c24d97c2404|1424d96c2404)).*");
  }

  private final SystemEngine engine;
  private final AddressSpace space;
  private final GuestMemory memory;

  /** The instructions found so far, with the use from which each needs its trap. */
  private final Map<Long, Use> found = new HashMap<>();

  private Use use = Use.NONE;
  private long patchedAt;
  private byte original;

  FloatTraps(SystemEngine engine, AddressSpace space) {
    this.engine = engine;
    this.space = space;
    this.memory = space.memory();
  }

  /** Some bytes of code, as far as they can be read, and then zeros. */
  byte[] codeAt(long address, int size) {
    long end =
        memory.allows(address + size, Pages.READ) ? address + size : Pages.floor(address + size);
    return Arrays.copyOf(
        memory.readBytes(address, (int) (end - address)), size + 2 * Encoding.MAX_LENGTH);
  }

  @Override
  public boolean translated(long address, int size) {
    if (patchedAt != 0) {
      memory.patchUnnoticed(patchedAt, original);
      patchedAt = 0;
      return false;
    }
    if (address >= space.layout().cpuRoutines() || !memory.allows(address, Pages.READ)) {
      return false;
    }
    byte[] code = codeAt(address, size);
    for (int at = 0; at < size; ) {
      Encoding instruction = Encoding.at(code, at);
      Correction correction = Correction.of(instruction, code[at + instruction.length() - 1]);
      if (correction != null && at + 1 < size && needsTrap(address + at, correction)) {
        patchedAt = address + at;
        original = code[at];

        memory.patchUnnoticed(patchedAt, X64Cpu.TRAP);
        dropUntrapped(patchedAt);
        return true;
      }
      at += instruction.length();
    }
    return false;
  }

  /** Adds the traps that a use of the environment calls for. */
  void note(Use newUse) {
    if (newUse.compareTo(use) > 0) {
      changeTo(newUse);
    }
  }

  /** Notes that the instruction at an address has replaced the flags. */
  void noteLoadAt(long address) {
    note(found.get(address) == Use.DENORMALS ? Use.DENORMALS : Use.ANY);
  }

  /** Makes the next program stop at the same places as it would on a new CPU. */
  void reset() {
    if (use != Use.NONE) {
      changeTo(Use.NONE);
    }
  }

  /** Drops the trap at an address whose code has changed, and returns whether there was one. */
  boolean dropStale(long address) {
    boolean stale = found.remove(address) != null;
    if (stale) {
      space.dropTranslations(address, address + 1);
    }
    return stale;
  }

  private void changeTo(Use newUse) {
    use = newUse;
    found.keySet().forEach(address -> space.dropTranslations(address, address + 1));
  }

  /** A block that ends in the trap does not reach the instruction's second byte, and so is kept. */
  private void dropUntrapped(long address) {
    engine.dropTranslations(address + 1, address + 2);
  }

  private boolean needsTrap(long address, Correction correction) {
    Use from =
        switch (correction) {
          case ROUNDS_QUIETLY, APPROXIMATES, LOADS_CONTROL -> Use.ANY;
          case STORES_FLAGS, LOADS_FLAGS, STORES_ENVIRONMENT -> byIdiom(address);
          case TRUNCATES, COMPUTED, TRIGONOMETRIC -> Use.NONE;
        };
    found.put(address, from);
    return from.compareTo(use) <= 0;
  }

  private Use byIdiom(long address) {
    int before = memory.allows(address - BEFORE, Pages.READ) ? BEFORE : 0;
    String code =
        HexFormat.of().formatHex(memory.readBytes(address - before, before))
            + '|'
            + HexFormat.of().formatHex(codeAt(address, AFTER));
    if (Idioms.CONTEXT_SWITCH.matcher(code).matches()) {
      return Use.DENORMALS;
    }
    return Idioms.ROUNDING_CHECK.matcher(code).matches() ? Use.ANY : Use.NONE;
  }
}
