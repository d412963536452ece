package dev.stowaway.emulator.x64;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.Optional;

/**
 * Computes one x87 instruction, with the special cases of its table in the Intel SDM, volume 2A.
 * Results are correctly rounded. A real processor's may differ from those by a unit in the last
 * place, in the transcendental instructions.
 */
final class X87 {
  /** The instructions, by their two bytes. */
  enum Operation {
    F2XM1(0xd9f0),
    FYL2X(0xd9f1),
    FPATAN(0xd9f3),
    FXTRACT(0xd9f4),
    FPREM1(0xd9f5),
    FPREM(0xd9f8),
    FYL2XP1(0xd9f9),
    FSCALE(0xd9fd);

    private final int bytes;

    Operation(int bytes) {
      this.bytes = bytes;
    }

    static Optional<Operation> of(int bytes) {
      return Arrays.stream(values()).filter(each -> each.bytes == bytes).findFirst();
    }
  }

  /** The rounding modes, in the order of their numbers in the control word. */
  enum Rounding {
    NEAREST,
    DOWN,
    UP,
    TOWARD_ZERO
  }

  /** Scaling by this power of two overflows or underflows any number. */
  private static final BigInteger MAX_SCALE = BigInteger.valueOf(1 << 16);

  /** C1, C3 and C0 of the status word, which get the lowest bits of a quotient. */
  private static final int[] QUOTIENT_CODES = {0x200, 0x4000, 0x100};

  private final Rounding rounding;
  private int flags;
  private int conditionCodes;

  X87(Rounding rounding) {
    this.rounding = rounding;
  }

  /** The exceptions raised. */
  int flags() {
    return flags;
  }

  int conditionCodes() {
    return conditionCodes;
  }

  /** The new top of the stack, from x in ST(0) and y in ST(1). */
  Extended compute(Operation operation, Extended x, Extended y) {
    Extended other = operation == Operation.F2XM1 || operation == Operation.FXTRACT ? x : y;
    if (x.isUnsupported() || other.isUnsupported()) {
      return invalid();
    }
    if (x.isNaN() || other.isNaN()) {
      return propagate(x, other);
    }
    return switch (operation) {
      case F2XM1 -> exp2MinusOne(x);
      case FYL2X -> timesLog2(y, x, Fraction.of(0));
      case FYL2XP1 -> timesLog2(y, x, Fraction.ONE);
      case FPATAN -> angle(y, x);
      case FXTRACT ->
          x.isZero() || x.isInfinite() ? x : round(x.value().scale(-x.value().abs().exponent()));
      case FPREM, FPREM1 -> remainder(x, y, operation == Operation.FPREM1);
      case FSCALE -> scale(x, y);
    };
  }

  /** The other result of {@code fxtract}. */
  Extended exponent(Extended x) {
    if (x.isZero() || x.isInfinite()) {
      flags |= x.isZero() ? FloatUnit.DIVIDE_BY_ZERO : 0;
      return Extended.infinity(x.isZero());
    }
    return x.isFinite()
        ? round(Fraction.of(x.value().abs().exponent()))
        : compute(Operation.FXTRACT, x, x);
  }

  private Extended invalid() {
    flags |= FloatUnit.INVALID;
    return Extended.INDEFINITE;
  }

  /** Of two NaNs, the one with the larger significand is kept, or else the positive one. */
  private Extended propagate(Extended x, Extended y) {
    flags |= x.isSignalling() || y.isSignalling() ? FloatUnit.INVALID : 0;
    int order = Long.compareUnsigned(x.significand(), y.significand());
    boolean first = !y.isNaN() || (x.isNaN() && (order > 0 || (order == 0 && y.negative())));
    return (first ? x : y).quiet();
  }

  private Extended exp2MinusOne(Extended x) {
    if (x.isZero() || x.isInfinite()) {
      return x.isInfinite() && x.negative() ? round(Fraction.of(-1)) : x;
    }
    // Beyond 1 the result is undefined, and processors leave the operand.
    return x.biasedExponent() < Extended.BIAS
        ? round(Series.exp2MinusOne(x.value()))
        : x.value().plus(Fraction.ONE).signum() == 0 ? round(Fraction.of(-1).scale(-1)) : x;
  }

  private Extended timesLog2(Extended y, Extended x, Fraction addend) {
    if (x.isInfinite()) {
      return x.negative() || y.isZero() ? invalid() : Extended.infinity(y.negative());
    }
    Fraction argument = x.value().plus(addend);
    if (argument.signum() < 0 || (argument.signum() == 0 && y.isZero())) {
      return invalid();
    }
    if (argument.signum() == 0) {
      flags |= y.isInfinite() ? 0 : FloatUnit.DIVIDE_BY_ZERO;
      return Extended.infinity(!y.negative());
    }
    int sign = argument.minus(Fraction.ONE).signum();
    boolean negative = y.negative() != (sign < 0 || x.negative());
    if (y.isInfinite()) {
      return sign == 0 ? invalid() : Extended.infinity(negative);
    }
    return sign == 0 || y.isZero()
        ? Extended.zero(negative)
        : round(y.value().times(Series.log2(argument)));
  }

  private Extended angle(Extended y, Extended x) {
    Fraction acute;
    if (y.isZero() || (x.isInfinite() && !y.isInfinite())) {
      acute = Fraction.of(0);
    } else if (x.isZero() || y.isInfinite()) {
      acute = Series.PI.scale(x.isInfinite() ? -2 : -1);
    } else {
      acute = Series.atan(y.value().abs().over(x.value().abs()));
    }
    Fraction angle = x.negative() ? Series.PI.minus(acute) : acute;
    return angle.signum() == 0
        ? Extended.zero(y.negative())
        : round(y.negative() ? angle.negate() : angle);
  }

  /** A processor may stop at a partial remainder, and set C2. This never needs to. */
  private Extended remainder(Extended x, Extended y, boolean toNearest) {
    if (x.isInfinite() || y.isZero()) {
      return invalid();
    }
    if (x.isZero() || y.isInfinite()) {
      return x;
    }
    Fraction divisor = y.value().abs();
    Fraction ratio = x.value().abs().over(divisor);
    BigInteger quotient = toNearest ? ratio.nearest() : ratio.truncate();
    for (int bit = 0; bit < QUOTIENT_CODES.length; bit++) {
      conditionCodes |= quotient.testBit(bit) ? QUOTIENT_CODES[bit] : 0;
    }
    Fraction rest = x.value().abs().minus(divisor.times(Fraction.of(quotient)));
    return rest.signum() == 0
        ? Extended.zero(x.negative())
        : round(x.negative() ? rest.negate() : rest);
  }

  private Extended scale(Extended x, Extended y) {
    if (y.isInfinite()) {
      if (y.negative()) {
        return x.isInfinite() ? invalid() : Extended.zero(x.negative());
      }
      return x.isZero() ? invalid() : Extended.infinity(x.negative());
    }
    int exponent = y.value().truncate().min(MAX_SCALE).max(MAX_SCALE.negate()).intValue();
    return x.isZero() || x.isInfinite() ? x : round(x.value().scale(exponent));
  }

  private Extended round(Fraction value) {
    if (value.signum() == 0) {
      return Extended.zero(false);
    }
    boolean negative = value.signum() < 0;
    boolean away = rounding == (negative ? Rounding.DOWN : Rounding.UP);
    int biased = Math.max(value.abs().exponent() + Extended.BIAS, 1);
    Fraction units = value.abs().scale(Extended.FRACTION_BITS + Extended.BIAS - biased);
    BigInteger whole = units.truncate();
    if (units.minus(Fraction.of(whole)).signum() != 0) {
      boolean tiny = !whole.testBit(Extended.FRACTION_BITS);
      flags |= FloatUnit.INEXACT | (tiny ? FloatUnit.UNDERFLOW : 0);
      whole =
          rounding == Rounding.NEAREST ? units.nearest() : away ? whole.add(BigInteger.ONE) : whole;
    }
    int carry = whole.bitLength() > Long.SIZE ? 1 : 0;
    long significand = whole.shiftRight(carry).longValue();
    if (biased + carry < Extended.SPECIAL_EXPONENT) {
      return new Extended(negative, significand < 0 ? biased + carry : 0, significand);
    }
    flags |= FloatUnit.OVERFLOW | FloatUnit.INEXACT;
    return rounding == Rounding.NEAREST || away
        ? Extended.infinity(negative)
        : new Extended(negative, Extended.SPECIAL_EXPONENT - 1, -1);
  }
}
