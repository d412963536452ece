package dev.stowaway.emulator.x64;

import java.math.BigInteger;

/** Elementary functions by their power series, to about twice the precision of the x87. */
final class Series {
  private static final int BITS = 128;
  private static final Fraction THIRD = Fraction.ONE.over(Fraction.of(3));
  private static final Fraction LN_2 = oddSeries(THIRD, false).scale(1);
  static final Fraction PI =
      oddSeries(Fraction.ONE.scale(-1), true).plus(oddSeries(THIRD, true)).scale(2);

  private Series() {}

  /** Two to the power of x, less 1, for x between -1 and 1. */
  static Fraction exp2MinusOne(Fraction x) {
    Fraction t = x.times(LN_2);
    BigInteger factor = t.scale(BITS).truncate();
    BigInteger sum = BigInteger.ZERO;
    BigInteger term = BigInteger.ONE.shiftLeft(BITS);
    for (int n = 2; term.signum() != 0; n++) {
      sum = sum.add(term);
      term = term.multiply(factor).shiftRight(BITS).divide(BigInteger.valueOf(n));
    }
    return t.times(Fraction.of(sum)).scale(-BITS);
  }

  /** The binary logarithm of a positive number. It is exact for a power of two. */
  static Fraction log2(Fraction x) {
    // What is left of x lies between 2/3 and 4/3.
    int whole = x.times(Fraction.of(3)).exponent() - 1;
    Fraction rest = x.scale(-whole);
    Fraction z = rest.minus(Fraction.ONE).over(rest.plus(Fraction.ONE));
    return oddSeries(z, false).scale(1).over(LN_2).plus(Fraction.of(whole));
  }

  /** The arc tangent of a positive number. */
  static Fraction atan(Fraction x) {
    if (x.exponent() < -1) {
      return oddSeries(x, true);
    }
    return x.exponent() > 0
        ? PI.scale(-1).minus(oddSeries(Fraction.ONE.over(x), true))
        : PI.scale(-2).plus(oddSeries(x.minus(Fraction.ONE).over(x.plus(Fraction.ONE)), true));
  }

  /** The series of atan if it alternates, or else of atanh, for z between -1/2 and 1/2. */
  private static Fraction oddSeries(Fraction z, boolean alternates) {
    BigInteger square = z.times(z).scale(BITS).truncate();
    // This stands for the terms that are too small to count, so that the result is never exact.
    BigInteger sum = BigInteger.valueOf(alternates ? -1 : 1);
    BigInteger power = BigInteger.ONE.shiftLeft(BITS);
    for (int n = 1; power.signum() != 0; n += 2) {
      BigInteger term = power.divide(BigInteger.valueOf(n));
      sum = alternates && n % 4 == 3 ? sum.subtract(term) : sum.add(term);
      power = power.multiply(square).shiftRight(BITS);
    }
    return z.times(Fraction.of(sum)).scale(-BITS);
  }
}
