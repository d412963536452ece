package dev.stowaway.emulator.x64;

import org.jspecify.annotations.Nullable;

/** What Java must do about a floating-point instruction that Unicorn would get wrong. */
enum Correction {
  /** It stores the exception flags, which are out of date in the registers. */
  STORES_FLAGS,
  /** It replaces the flags, which the arithmetic must then forget. */
  LOADS_FLAGS,
  /** {@code fldcw}, which may unmask an exception. */
  LOADS_CONTROL,
  /** {@code fnstenv}, which also has to mask all exceptions. */
  STORES_ENVIRONMENT,
  /** {@code roundsd} and its kin, where they must not raise the inexact exception. */
  ROUNDS_QUIETLY,
  /** {@code rcpss} and its kin, which raise no exception. */
  APPROXIMATES,
  /** {@code fisttp}, which saturates instead of storing the integer indefinite. */
  TRUNCATES,
  /** It is computed through {@code double}, or wrongly for special operands. See {@link X87}. */
  COMPUTED,
  /** It is computed through {@code double}, and no C library uses it. */
  TRIGONOMETRIC;

  private static final int SUPPRESS_INEXACT = 8;

  /** Returns null for an instruction that Unicorn gets right. */
  static @Nullable Correction of(Encoding instruction, byte lastByte) {
    int opcode = instruction.opcode();
    return switch (opcode) {
      case 0x0f52, 0x0f53 -> APPROXIMATES;
      case 0x0f3a08, 0x0f3a09, 0x0f3a0a, 0x0f3a0b ->
          (lastByte & SUPPRESS_INEXACT) != 0 ? ROUNDS_QUIETLY : null;
      case 0xd9, 0xdb, 0xdd, 0xdf, 0x0fae ->
          instruction.accessesMemory()
              ? onMemory(opcode << 4 | instruction.extension())
              : onRegisters(opcode << Byte.SIZE | instruction.modRm());
      default -> null;
    };
  }

  private static @Nullable Correction onMemory(int opcodeAndExtension) {
    return switch (opcodeAndExtension) {
      // fxsave, stmxcsr and fnstsw
      case 0x0fae_0, 0x0fae_3, 0xdd_7 -> STORES_FLAGS;
      // fxrstor, ldmxcsr, fldenv, frstor and fnsave
      case 0x0fae_1, 0x0fae_2, 0xd9_4, 0xdd_4, 0xdd_6 -> LOADS_FLAGS;
      case 0xd9_5 -> LOADS_CONTROL;
      case 0xd9_6 -> STORES_ENVIRONMENT;
      case 0xdb_1, 0xdd_1, 0xdf_1 -> TRUNCATES;
      default -> null;
    };
  }

  private static @Nullable Correction onRegisters(int bytes) {
    return switch (bytes) {
      // fnstsw
      case 0xdfe0 -> STORES_FLAGS;
      // fnclex and fninit
      case 0xdbe2, 0xdbe3 -> LOADS_FLAGS;
      // fptan, fsincos, fsin and fcos
      case 0xd9f2, 0xd9fb, 0xd9fe, 0xd9ff -> TRIGONOMETRIC;
      default -> X87.Operation.of(bytes).isPresent() ? COMPUTED : null;
    };
  }
}
