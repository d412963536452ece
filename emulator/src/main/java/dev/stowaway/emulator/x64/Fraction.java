package dev.stowaway.emulator.x64;

import java.math.BigInteger;

/** An exact rational number. The denominator is positive. */
record Fraction(BigInteger numerator, BigInteger denominator) {
  static final Fraction ONE = of(1);

  static Fraction of(long value) {
    return of(BigInteger.valueOf(value));
  }

  static Fraction of(BigInteger value) {
    return new Fraction(value, BigInteger.ONE);
  }

  int signum() {
    return numerator.signum();
  }

  Fraction abs() {
    return new Fraction(numerator.abs(), denominator);
  }

  Fraction negate() {
    return new Fraction(numerator.negate(), denominator);
  }

  Fraction plus(Fraction other) {
    return new Fraction(
        numerator.multiply(other.denominator).add(other.numerator.multiply(denominator)),
        denominator.multiply(other.denominator));
  }

  Fraction minus(Fraction other) {
    return plus(other.negate());
  }

  Fraction times(Fraction other) {
    return new Fraction(
        numerator.multiply(other.numerator), denominator.multiply(other.denominator));
  }

  /** Divides by a positive number. */
  Fraction over(Fraction other) {
    return new Fraction(
        numerator.multiply(other.denominator), denominator.multiply(other.numerator));
  }

  /** Multiplies by a power of two. */
  Fraction scale(int exponent) {
    return exponent >= 0
        ? new Fraction(numerator.shiftLeft(exponent), denominator)
        : new Fraction(numerator, denominator.shiftLeft(-exponent));
  }

  BigInteger truncate() {
    return numerator.divide(denominator);
  }

  /** The whole number nearest to one that is not negative, and the even one of two. */
  BigInteger nearest() {
    BigInteger[] parts = numerator.divideAndRemainder(denominator);
    int half = parts[1].shiftLeft(1).compareTo(denominator);
    return half > 0 || (half == 0 && parts[0].testBit(0)) ? parts[0].add(BigInteger.ONE) : parts[0];
  }

  /** The binary logarithm of a positive number, rounded down. */
  int exponent() {
    int guess = numerator.bitLength() - denominator.bitLength();
    return scale(-guess).minus(ONE).signum() < 0 ? guess - 1 : guess;
  }
}
