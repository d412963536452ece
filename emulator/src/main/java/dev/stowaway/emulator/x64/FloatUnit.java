package dev.stowaway.emulator.x64;

import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.unicorn.Engine;
import dev.stowaway.emulator.unicorn.FloatStatus;
import dev.stowaway.emulator.unicorn.FloatStatus.Raised;
import java.util.HexFormat;
import java.util.List;
import unicorn.X86Const;

/** Corrects Unicorn's floating point: its exception flags and masks, and some x87 results. */
final class FloatUnit {
  /** Runs one instruction where it has no trap. */
  @FunctionalInterface
  interface Runner {
    Stop run(byte[] instruction);
  }

  // The flags, which are also the masks of the x87 control word.
  static final int INVALID = 1;
  static final int DENORMAL = 2;
  static final int DIVIDE_BY_ZERO = 4;
  static final int OVERFLOW = 8;
  static final int UNDERFLOW = 0x10;
  static final int INEXACT = 0x20;
  private static final int ALL = 0x3f;

  private static final List<String> NAMES =
      List.of(
          "FE_INVALID", "FE_DENORMAL", "FE_DIVBYZERO", "FE_OVERFLOW", "FE_UNDERFLOW", "FE_INEXACT");

  // The rest of MXCSR.
  private static final int MASK_SHIFT = 7;
  private static final int DEFAULT_MODES = ALL << MASK_SHIFT;
  private static final int FLUSH_TO_ZERO = 0x8000;
  private static final int DENORMALS_ARE_ZERO = 0x40;

  // The rest of the x87 control and status words.
  private static final int ROUNDING_SHIFT = 10;
  private static final int CONDITION_CODES = 0x4700;

  private static final byte[] PUSH = HexFormat.of().parseHex("d9c0");
  private static final byte[] POP = HexFormat.of().parseHex("ddd8");

  private final Engine engine;
  private final FloatStatus status;
  private final FloatTraps traps;
  private final Runner runner;

  /** Whether any thread has unmasked an exception. */
  private boolean unmasked;

  FloatUnit(Engine engine, FloatTraps traps, Runner runner) {
    this.engine = engine;
    this.status = new FloatStatus(engine);
    this.traps = traps;
    this.runner = runner;
  }

  /** Brings the flags in MXCSR and the status word up to date. */
  void beforeStore() {
    Raised raised = status.raised();
    engine.write(X86Const.UC_X86_REG_MXCSR, mxcsr() | raised.sse());
    // Unicorn's own ZE in the status word is also set by 0 / 0.
    engine.write(X86Const.UC_X86_REG_FPSW, (statusWord() & ~FloatStatus.FLAGS) | raised.x87());
    // Unicorn takes flushing to zero from each write to MXCSR.
    status.set(raised, (mxcsr() & FLUSH_TO_ZERO) != 0);
  }

  /** Makes the arithmetic go on from what the registers now hold. */
  void afterLoad() {
    int mxcsr = mxcsr();
    int masks = mxcsr >> MASK_SHIFT & ALL;
    // An SSE flag that is already set causes no trap, so only new ones are recorded if unmasked.
    status.set(new Raised(mxcsr & masks, statusWord()), (mxcsr & FLUSH_TO_ZERO) != 0);
    unmasked |= (masks & controlWord()) != ALL;
    int modes = mxcsr & ~ALL;
    if (modes != DEFAULT_MODES) {
      boolean onlyDenormals = (modes & ~(FLUSH_TO_ZERO | DENORMALS_ARE_ZERO)) == DEFAULT_MODES;
      traps.note(onlyDenormals ? FloatTraps.Use.DENORMALS : FloatTraps.Use.ANY);
    }
  }

  /**
   * Ends the run if an exception should have trapped. Unicorn has run past it, but nothing that was
   * computed since has left the guest.
   *
   * @param atSystemCall looks for an exception that an {@code fldcw} with no trap has unmasked
   */
  void checkUnmasked(boolean atSystemCall) {
    unmasked |= atSystemCall && (controlWord() & ALL) != ALL;
    if (unmasked) {
      // Denormal operands are not recorded, so there may have been one.
      Raised raised = status.raised();
      int sse = (raised.sse() | DENORMAL) & ~(mxcsr() >> MASK_SHIFT);
      int trapping = sse | ((raised.x87() | DENORMAL) & ~controlWord());
      if (trapping != 0) {
        throw RunEnded.unsupported(
            "the emulated CPU cannot trap on the floating-point exception "
                + NAMES.get(Integer.numberOfTrailingZeros(trapping))
                + ", as the program asked; leave out feenableexcept, and use fetestexcept");
      }
    }
  }

  void reset() {
    unmasked = false;
    traps.reset();
  }

  /** Carries out an instruction that has stopped at its trap. */
  Stop execute(Correction correction, long address, Encoding encoding, byte[] instruction) {
    return switch (correction) {
      case STORES_FLAGS, STORES_ENVIRONMENT, LOADS_FLAGS, LOADS_CONTROL ->
          accessEnvironment(correction, address, instruction);
      case ROUNDS_QUIETLY -> runWithout(INEXACT, instruction);
      case APPROXIMATES -> runWithout(ALL, instruction);
      case TRUNCATES -> truncate(encoding, instruction);
      case COMPUTED -> compute(encoding.opcode() << Byte.SIZE | encoding.modRm());
      case TRIGONOMETRIC ->
          throw RunEnded.unsupported(
              "the emulated CPU lacks the x87 instructions fsin, fcos, fsincos and fptan;"
                  + " call libm's functions instead, and compile without -ffast-math");
    };
  }

  private Stop accessEnvironment(Correction correction, long address, byte[] instruction) {
    beforeStore();
    int before = mxcsr();
    Stop stop = runner.run(instruction);
    if (correction == Correction.STORES_ENVIRONMENT && stop == Stop.EMULATED) {
      engine.write(X86Const.UC_X86_REG_FPCW, controlWord() | ALL);
    }
    int added = before ^ mxcsr();
    boolean setsDenormals = added != 0 && (added & ~(FLUSH_TO_ZERO | DENORMALS_ARE_ZERO)) == 0;
    if (correction == Correction.LOADS_FLAGS && !setsDenormals) {
      traps.noteLoadAt(address);
    }
    afterLoad();
    return stop;
  }

  private Stop runWithout(int flags, byte[] instruction) {
    Raised before = status.raised();
    Stop stop = runner.run(instruction);
    int sse = before.sse() | (status.raised().sse() & ~flags);
    status.set(new Raised(sse, before.x87()), (mxcsr() & FLUSH_TO_ZERO) != 0);
    return stop;
  }

  /** Unicorn converts minus infinity as every value that is out of range should be. */
  private Stop truncate(Encoding encoding, byte[] instruction) {
    int bits =
        switch (encoding.opcode()) {
          case 0xdf -> Short.SIZE;
          case 0xdb -> Integer.SIZE;
          default -> Long.SIZE;
        };
    Extended value = register(0);
    boolean fits = value.isFinite() && value.value().truncate().bitLength() < bits;
    setRegister(0, fits ? value : Extended.infinity(true));
    Stop stop = runner.run(instruction);
    if (stop != Stop.EMULATED && stop != Stop.REQUESTED) {
      setRegister(0, value);
    }
    return stop;
  }

  private Stop compute(int bytes) {
    X87.Operation operation = X87.Operation.of(bytes).orElseThrow();
    X87 unit = new X87(X87.Rounding.values()[controlWord() >> ROUNDING_SHIFT & 3]);
    Extended first = register(0);
    Extended result = unit.compute(operation, first, register(1));
    switch (operation) {
      case FYL2X, FYL2XP1, FPATAN -> runner.run(POP);
      case FXTRACT -> {
        setRegister(0, unit.exponent(first));
        runner.run(PUSH);
      }
      case FPREM, FPREM1 ->
          engine.write(
              X86Const.UC_X86_REG_FPSW, (statusWord() & ~CONDITION_CODES) | unit.conditionCodes());
      case F2XM1, FSCALE -> {}
    }
    setRegister(0, result);
    Raised before = status.raised();
    status.set(
        new Raised(before.sse(), before.x87() | unit.flags()), (mxcsr() & FLUSH_TO_ZERO) != 0);
    return Stop.EMULATED;
  }

  private Extended register(int index) {
    return Extended.of(engine.readWide(X86Const.UC_X86_REG_ST0 + index, Extended.SIZE));
  }

  private void setRegister(int index, Extended value) {
    engine.writeWide(X86Const.UC_X86_REG_ST0 + index, value.bytes());
  }

  private int mxcsr() {
    return (int) engine.read(X86Const.UC_X86_REG_MXCSR);
  }

  private int statusWord() {
    return (int) engine.read(X86Const.UC_X86_REG_FPSW);
  }

  private int controlWord() {
    return (int) engine.read(X86Const.UC_X86_REG_FPCW);
  }
}
